"""How a length of time is written, in a message or on a page."""


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds >= 100 * 3600:
        return f"{seconds / 86400:,.0f} days"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
