"""The HTML that a notebook shows."""

from html import escape

# Those of the report's page.
_COLOURS = {"cpu": "#1f77c8", "gpu": "#e6730a"}


def framed(page: str, note: str) -> str:
    """A whole page keeps its styles to itself only in a frame."""
    style = "width:100%;height:36rem;border:0;resize:vertical"
    frame = f'<iframe sandbox title="breakeven report" style="{style}" srcdoc="{escape(page)}">'
    return f"{paragraph(note)}{frame}</iframe>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def table(rows: list[list[str]], times: list[dict[str, float]]) -> str:
    """Each row below the first gets a bar for its seconds on each side."""
    longest = max(sum(sides.values()) for sides in times) or 1
    head = "".join(f"<th>{escape(cell)}</th>" for cell in rows[0])
    body = ""
    for row, sides in zip(rows[1:], times, strict=True):
        cells = "".join(f"<td>{escape(cell)}</td>" for cell in row)
        bars = "".join(
            f'<div title="{side.upper()}" style="float:left;height:.7rem;'
            f'background:{_COLOURS[side]};width:{10 * seconds / longest:.2f}rem"></div>'
            for side, seconds in sides.items()
        )
        body += f'<tr>{cells}<td style="width:11rem">{bars}</td></tr>'
    return f"<table><thead><tr>{head}<th></th></tr></thead><tbody>{body}</tbody></table>"
