"""Words that say what kind of place a name is, and are read as part of it. They are given as keys."""

from itertools import product

ARABIC_PREFIXES = ("وب", "ول", "و", "ب", "ل", "ف")
"""Arabic writes "and", "in" and "to" as the first letters of the next word."""

_ARABIC = "مدينه محافظه منطقه ولايه اماره قريه بلده ضاحيه حي لواء قضاء"
_CYRILLIC = (
    "г гор город пгт рп пос поселок п с село сел д дер деревня ст ца станица х хутор аул м місто смт селище"
)
_LATIN = "desa dusun kec kecamatan kel kelurahan brgy barangay gmina vill"
BEFORE_NAME = frozenset(
    [*map("".join, product(("", *ARABIC_PREFIXES), _ARABIC.split())), *_CYRILLIC.split(), *_LATIN.split()]
)
AFTER_NAME = frozenset(
    [
        *["обл", "область", "район", "р", "н", "край", "респ"],
        *[
            "district",
            "distt",
            "dist",
            "dt",
            "taluk",
            "taluka",
            "tehsil",
            "mandal",
            "upazila",
            "sadar",
            "ilcesi",
            "koyu",
        ],
    ]
)
DESIGNATORS = BEFORE_NAME | AFTER_NAME
