"""How near the model comes to the speed of its matrix products alone."""

from pathlib import Path

import torch
from strings import real_strings, seconds

from carmen_seq2seq import Geolocator

PRODUCTS = (
    "qlinear_pointwise",
    "_linear_pointwise",
    "::mm",
    "::bmm",
    "addmm",
    "int8pack_mm",
    "flash_attention",
)


def ceiling(folder: Path) -> None:
    texts, cores = real_strings(folder)[:10_000], torch.get_num_threads()
    reached = len(texts) / seconds(Geolocator().locate_many, texts)
    torch.set_num_threads(1)  # the profiler sees one thread
    total = seconds(Geolocator().locate_many, texts)
    with torch.profiler.profile(record_shapes=True) as profile:
        Geolocator().locate_many(texts)
    torch.set_num_threads(cores)
    events = [event for event in profile.events() if any(name in event.name for name in PRODUCTS)]
    print(f"time in matrix products: {sum(e.self_cpu_time_total for e in events) / 1e6 / total:.0%}")

    config = Geolocator().load().checkpoint.config
    width, hidden = config["d_model"], config["d_ff"]
    inputs = Geolocator().load().checkpoint.encode([text.lower() for text in texts])
    tokens = sum(map(len, inputs)) / len(inputs)
    # A text takes three steps at least: country, admin and city.
    encoder = config["num_layers"] * (4 * width + 3 * hidden) + config["num_decoder_layers"] * 2 * width
    operations = 2 * width * (tokens * encoder + 3 * config["num_decoder_layers"] * (6 * width + 3 * hidden))
    print(f"{tokens:.1f} tokens and {operations / 1e6:.0f} M operations a string; {reached:,.0f} a second")
    for dtype, product in {
        torch.int8: torch._int_mm,
        torch.bfloat16: torch.mm,
        torch.float32: torch.mm,
    }.items():
        a, b = (torch.randint(-9, 9, shape).to(dtype) for shape in ((4096, width), (hidden, width)))
        rate = 2 * 4096 * width * hidden / min(seconds(product, a, b.T) for _ in range(30))
        most = rate / operations
        print(f"{dtype}: {rate / 1e9:,.0f} G/s, a ceiling of {most:,.0f}; reached {reached / most:.0%}")
