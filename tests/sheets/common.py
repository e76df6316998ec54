"""Models that the tests of documents share."""

from tests.samples import GALLERY

GAUGE = GALLERY / "fuel_gauge.bn"
GRASS = GALLERY / "course_sheet.bn"
SYMBOLIC = GALLERY / "fuel_gauge_symbolic.bn"

MARKUP = r"<b>&amp; $x_1$ \input{y} 5% #~^"
MARKED_UP = f'''
title "{MARKUP}"
story "{MARKUP}"
"{MARKUP}": "</math><i>", "a}}b\\"
P("{MARKUP}") = 0.25, 0.75
P("q""r"=1 | "{MARKUP}"="</math><i>") = 0.5
P("q""r"=1 | "{MARKUP}"="a}}b\\") = 0.1
? P("{MARKUP}"="</math><i>" | "q""r"=1) "{MARKUP}"
'''


def saved(folder, source, name="model.bn"):
    (folder / name).write_text(source, encoding="utf-8")
    return folder / name
