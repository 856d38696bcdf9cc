"""Problems as workflow commands, which GitHub shows beside the lines that they are about."""

from pressline.problems import Problem
from pressline.text import printable


def annotation(problem: Problem) -> str:
    file = _escaped(problem.path).replace(":", "%3A").replace(",", "%2C")
    level = "warning" if problem.warning else "error"
    return f"::{level} file={file},line={problem.line or 1}::{_escaped(problem.message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
