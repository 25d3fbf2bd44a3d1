import gzip
import random
from collections import Counter

import pytest
from fixtures.saving import saved
from made_up_tweets import CHICAGO, PARIS, TOKYO, tweet, write_tweets

from carmen_seq2seq.cli import main
from carmen_seq2seq.corpus.store import Corpus, CorpusRow
from carmen_seq2seq.errors import InputError

ALL_IN_TRAIN = ("--validation", "0", "--test", "0")


@pytest.fixture
def build(tmp_path):
    def build(tweets, *options, name="corpus"):
        source = write_tweets(tmp_path / f"{name}.jsonl", tweets)
        assert main(["corpus", str(source), "-o", str(tmp_path / name), *options]) == 0
        return Corpus.open(tmp_path / name)

    return build


def crowd(users, seed=0):
    rng = random.Random(seed)
    return [
        tweet(
            10**9 + user, f"home {user}", rng.choice([CHICAGO, PARIS, TOKYO]), year=rng.choice([2019, 2022])
        )
        for user in range(users)
        for _ in range(rng.randint(1, 5))
    ]


def test_a_user_gives_one_pair_with_their_most_frequent_place(build):
    tweets = [
        tweet(1, "On holiday", PARIS, language="fr", year=2020),
        tweet(1, "Chi-Town", CHICAGO, language="und"),
        tweet(1, "Chi-Town", CHICAGO, language="und"),
        tweet(1, "elsewhere", CHICAGO, language="es"),
        *[tweet(1, "no geotag")] * 5,
    ]
    assert list(build(tweets, *ALL_IN_TRAIN).rows("train")) == [
        CorpusRow("Chi-Town", CHICAGO, "US", "es", 2019, 41.8, -87.7)
    ]


def test_the_place_labels_a_tweet_and_gps_stands_in_for_a_missing_one(build):
    in_chicago = (41.87812, -87.62981)
    tweets = [tweet(1, "both", PARIS, gps=in_chicago), tweet(2, "gps", gps=in_chicago), tweet(3, " ", PARIS)]
    rows = {row.text: row for row in build(tweets, *ALL_IN_TRAIN).rows("train")}
    assert {text: row.country for text, row in rows.items()} == {"both": "FR", "gps": "US"}
    assert rows["gps"][-2:] == (41.9, -87.6)


@pytest.mark.parametrize("seed", range(3))
def test_every_user_is_in_one_split_with_a_commonest_place(build, seed):
    tweets = crowd(600, seed)
    corpus = build(
        tweets, "--validation", "0.2", "--test", "0.1", "--later-year", "2022", "--seed", str(seed)
    )
    rows = [(split, row) for split in corpus.counts for row in corpus.rows(split)]
    assert Counter(split for split, _ in rows) == corpus.counts
    assert sorted(row.text for _, row in rows) == sorted(f"home {user}" for user in range(600))
    for split, row in rows:
        own = [each for each in tweets if each["user"]["location"] == row.text]
        earlier = [each for each in own if each["created_at"].endswith("2019")]
        assert (split == "later") == (not earlier) == (row.year == 2022)
        countries = Counter(each["place"]["country_code"] for each in earlier or own)
        assert countries[row.country] == max(countries.values())
    users = 600 - corpus.counts["later"]
    assert corpus.counts["validation"] / users == pytest.approx(0.2, abs=0.06)
    assert corpus.counts["test"] / users == pytest.approx(0.1, abs=0.05)


def test_the_order_of_tweets_makes_no_difference_and_the_seed_does(build):
    def tables(corpus):
        return [path.read_bytes() for path in sorted(corpus.folder.glob("*.gz"))]

    tweets = crowd(200)
    first = tables(build(tweets))
    assert tables(build(tweets[::-1], name="backwards")) == first
    assert tables(build(tweets, "--seed", "1", name="reseeded")) != first


def test_nothing_of_a_user_is_kept_but_the_profile_location(build):
    folder = build([tweet(987654321, 'a "quote"\tand\na line', CHICAGO, gps=(41.87812, -87.62981))]).folder
    files = sorted(folder.iterdir())
    assert [path.name for path in files] == [
        "corpus.json",
        "test.jsonl.gz",
        "train.jsonl.gz",
        "validation.jsonl.gz",
    ]
    stored = b"".join(gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files)
    assert rb"a \"quote\"\tand\na line" in stored
    for secret in (b"987654321", b"handle", b"Real Name", b"private", b"41.87"):
        assert secret not in stored


@pytest.mark.parametrize("name", ["twarc_flat.jsonl", "v2_pages.jsonl", "twarc.csv", "rtweet.csv"])
def test_other_shapes_of_tweet_give_the_same_pairs(request, tmp_path, name):
    def pairs(name):
        source = request.config.rootpath / "tests" / "fixtures" / name
        assert main(["corpus", str(source), "-o", str(tmp_path / name), *ALL_IN_TRAIN]) == 0
        return sorted(row[:3] for row in Corpus.open(tmp_path / name).rows("train"))

    expected = pairs("v1.jsonl")
    assert len(expected) == 2
    assert pairs(name) == expected


def test_a_broken_line_is_named_and_the_rest_is_kept(tmp_path, capsys):
    source = write_tweets(tmp_path / "tweets.jsonl", crowd(3)[:1])
    source.write_bytes(source.read_bytes() + b'{"user": {"id\n')
    assert main(["corpus", str(source), "-o", str(tmp_path / "corpus")]) == 3
    assert "tweets.jsonl:2" in capsys.readouterr().err
    assert sum(Corpus.open(tmp_path / "corpus").counts.values()) == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "1 tweets without geotag"),
        (["--test", "0.7", "--validation", "0.7"], "at most 1"),
        (["--memory", "1"], "--memory"),
        (["--pairs", "5"], "only to --synthetic"),
        (["--synthetic"], "either"),
    ],
)
def test_a_failed_build_says_why_and_leaves_nothing(tmp_path, capsys, options, complaint):
    source = write_tweets(tmp_path / "tweets.jsonl", [tweet(1, "Oslo")])
    assert main(["corpus", str(source), "-o", str(tmp_path / "corpus"), *options]) == 1
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "corpus").exists()


def test_a_folder_with_files_is_left_alone(tmp_path, capsys):
    source = write_tweets(tmp_path / "tweets.jsonl", crowd(3))
    assert main(["corpus", str(source), "-o", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


def test_a_damaged_or_newer_corpus_is_refused(build):
    corpus = build(crowd(50))
    with pytest.raises(InputError, match="no later split"):
        corpus.rows("later")
    table = corpus.folder / "train.jsonl.gz"
    table.write_bytes(table.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"train\.jsonl\.gz is damaged"):
        list(corpus.rows("train"))
    (corpus.folder / "corpus.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format version 99"):
        Corpus.open(corpus.folder)


@pytest.mark.parametrize(
    ("ids", "status"),
    [
        (["1.23E+18", "1.24E+18"], 1),
        (["101", "1,23457E+18"], 1),
        (["1230000000000000000", "1240000000000000000"], 1),
        (["101", "1.2345678901234568e+18"], 1),
        (["1e+05", "1000000000000000000", "1000000000000000001"], 0),
    ],
)
def test_ids_that_a_spreadsheet_rounded_are_refused(ids, status, tmp_path, capsys):
    rows = "".join(f"{user};Chicago;41.88;-87.63\n" for user in ids)
    source, folder = saved(tmp_path, "a.csv", f"user_id;location;lat;lon\n{rows}"), tmp_path / "corpus"
    assert main(["corpus", str(source), "-o", str(folder)]) == status
    if status:
        assert "was rounded, as Excel does" in capsys.readouterr().err and not folder.exists()
    else:
        assert sum(Corpus.open(folder).counts.values()) == len(ids)


@pytest.mark.parametrize("name", ["c[1]*?", "c[1]*", "it's:a #b"])
def test_the_folder_may_have_any_name(build, name):
    assert build(crowd(3), *ALL_IN_TRAIN, name=name).counts["train"] == 3


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_kept(tmp_path, capsys):
    saved(tmp_path, "in/a.csv", "id,town\n1,Oslo\n")
    write_tweets(tmp_path / "in" / "b.jsonl", crowd(3))
    assert main(["corpus", str(tmp_path / "in"), "-o", str(tmp_path / "corpus")]) == 1
    assert "a.csv: no column" in capsys.readouterr().err
    assert sum(Corpus.open(tmp_path / "corpus").counts.values()) == 3
