import io

from matplotlib.figure import Figure

from shiftpoint import detect_many

NAME = "\u2982\u23b0"  # not in DejaVu Sans, but in the STIX fonts that come with Matplotlib


def test_a_name_takes_an_installed_font_that_has_its_characters():
    steps, figure = [1] * 9 + [3] * 9, Figure()
    detect_many({NAME: steps, "b": steps}, time=[NAME + chr(97 + k) for k in range(18)]).plot(
        figure.add_subplot()
    )
    figure.savefig(io.BytesIO())  # a missing glyph is a warning, and so an error here
    named = [each for each in figure.axes[0].get_children() if NAME in str(each)]
    assert min(len(each.get_fontfamily()) for each in named) > 1
