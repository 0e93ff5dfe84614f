"""Published test scores, in percent. docs/reports.md gives their sources."""

from typing import NamedTuple


class Published(NamedTuple):
    name: str
    precision: float | None
    recall: float | None
    f1: float
    # Cat-1, Cat-2, Cat-3, macro and micro.
    sentence: tuple[float | None, ...] = (None,) * 5


# Tables 2, 3, 4 and 5 of the REAL paper.
PROPARA = (
    Published("EntNet", 54.7, 30.7, 39.4, (51.6, 18.8, 7.8, 26.1, 26.0)),
    Published("QRN", 60.9, 31.1, 41.4, (52.4, 15.5, 10.9, 26.3, 26.5)),
    Published("ProLocal", 81.7, 36.8, 50.7, (62.7, 30.5, 10.4, 34.5, 34.0)),
    Published("ProGlobal", 48.8, 61.7, 51.9, (63.0, 36.4, 35.9, 45.1, 45.4)),
    Published("ProStruct", 74.3, 43.0, 54.5),
    Published("XPAD", 70.5, 45.3, 55.2),
    Published("KG-MRC", 69.3, 49.3, 57.6, (62.9, 40.0, 38.2, 47.0, 46.6)),
    Published("NCET", 67.1, 58.5, 62.5, (73.7, 47.1, 41.0, 53.9, 54.0)),
    Published("DYNAPRO", 75.2, 58.0, 65.5, (72.4, 49.3, 44.5, 55.4, 55.5)),
    Published("KOALA", 77.7, 64.4, 70.4, (78.5, 53.3, 41.3, 57.7, 57.5)),
    Published("REAL", 81.9, 61.9, 70.5, (78.4, 53.7, 42.4, 58.2, 57.9)),
)
RECIPES = (
    Published("NCET re-implementation", 56.5, 46.4, 50.9),
    Published("REAL", 55.2, 52.9, 54.1),
    Published("-Location", 54.9, 51.7, 53.3),
    Published("-State", 54.9, 52.0, 53.4),
    Published("-Graph", 57.2, 47.9, 52.1),
)
PROPARA_ABLATIONS = (
    PROPARA[-1],
    Published("-Location", 81.0, 57.7, 67.4),
    Published("-State", 73.7, 61.2, 66.9),
    Published("-Graph", 72.0, 61.2, 66.1),
)
SLICES = {
    "multi-verb": (Published("-Graph", 73.0, 58.2, 64.8), Published("REAL", 82.5, 61.0, 70.1)),
    "implicit": (Published("-Graph", 74.9, 57.9, 65.3), Published("REAL", 83.7, 60.3, 70.1)),
}
# Its Table 1: sentences, paragraphs, splits, and entities and sentences per paragraph.
CORPORA = {
    "propara": ("3.3K", "488", "391/43/54", "4.17", "6.7"),
    "recipes": ("7.6K", "866", "693/86/87", "8.57", "8.8"),
}

# What every report sets beside ours. CGLI and MeeT are their released predictions, rescored.
TO_PASS: dict[str | None, tuple[Published, ...]] = {
    "propara": (
        *PROPARA[-4:],
        Published("CGLI", None, None, 72.4, (None, None, None, 63.0, None)),
        Published("MeeT", None, None, 73.1, (None, None, None, 57.3, None)),
    ),
    "recipes": (*RECIPES[:2], Published("MeeT", 64.2, 68.0, 66.0)),
}
