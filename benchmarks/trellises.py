"""Times the trellis decoders beside the junction tree on the same model, and the turbo decoder.

python benchmarks/trellises.py
"""

import numpy as np
from timing import BLANK, fastest, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm
from pgmstudio.inference.codes.code import Decoded, Decoder, chance_of_one
from pgmstudio.inference.codes.transmission import ratios_in
from pgmstudio.model.document import Document
from pgmstudio.model.watch import UNWATCHED

CODES = [
    ("convolutional", {"generators": "7, 5", "bits": 1000}),
    ("convolutional", {"generators": "7, 5", "bits": 10_000}),
    ("convolutional", {"generators": "171, 133", "bits": 200}),
    ("turbo", {"bits": 1000}),
    ("turbo", {"bits": 10_000}),
]


def decoded(model: Document, decoder: str) -> Decoded:
    code = model.template.code
    ratios = ratios_in(model.findings, code.length)[None]
    return code.decode(ratios, Decoder(decoder, code.usual_iterations), UNWATCHED)


def rows(family: str, settings: dict[str, int | str]) -> list[list[str]]:
    """The best of three, each from the findings to the answer."""
    model = pgm.transmit(pgm.code(family, **settings), "1011", "gaussian", 1.5, seed=1)
    name, lines = " ".join(map(str, [family, *settings.values()])) + " bits", []
    for decoder in ("sum-product", "min-sum") if family == "turbo" else ("viterbi", "bcjr"):
        seconds = fastest(3, decoded, model, decoder)
        ratio = BLANK
        if decoder == "bcjr":
            runs = [timed(pgm.marginals, model, model.evidence) for _run in range(3)]
            ones = chance_of_one(decoded(model, decoder).message_ratios[0])
            assert np.allclose(ones, [runs[0][1][f"u{t + 1}"][1] for t in range(len(ones))])
            ratio = times_as_fast(min(run[0] for run in runs) / seconds)
        lines.append([name, decoder, milliseconds(seconds), ratio])
    return lines


if __name__ == "__main__":
    table = [line for code in CODES for line in rows(*code)]
    print(markdown_table(["Code", "Decoder", "ms", "Beside the junction tree"], table))
