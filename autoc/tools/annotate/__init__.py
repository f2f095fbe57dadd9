"""The annotated source: what each line costs in work with Python objects, why, and what would mend it."""

from autoc.tools.annotate.analysis import analyse
from autoc.tools.annotate.page import as_fragment, as_page
from autoc.tools.annotate.text import as_text

__all__ = ["analyse", "as_fragment", "as_page", "as_text"]
