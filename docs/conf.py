"""The manual as a site. `make docs` builds it in build/site.

The source folder is the project's root, so the same links work in the repository and on the site.
The README is the front page, and its table of pages is the sidebar.
"""

import re
import shutil
from functools import cached_property

project = html_title = "shiftpoint"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/api/*.rst"]
myst_heading_anchors = 4
smartquotes = False  # they would join the two dashes of an option

default_role = "literal"
autodoc_default_options = {"members": True, "show-inheritance": True}
autodoc_typehints = "none"
napoleon_google_docstring = napoleon_attr_annotations = False
napoleon_use_param = False  # it would repeat a description that two parameters share
napoleon_custom_sections = [("Attributes", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = html_show_copyright = html_show_sphinx = False

FOR_SUBCLASSES = {"finding", "lines", "table", "rejects"}
"""What a result or a model gives to the rest of the package, and users do not call."""


def add_sidebar(app, name, source):
    if name == root_doc:
        for part, links in re.findall(r"^\| (.+?) \| (\[.+) \|$", source[0], re.M):
            pages = re.findall(r"\[(.+?)\]\((.+?)\.md\)", links)
            entries = "".join(f"{title} <{page}>\n" for title, page in pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {part}\n\n{entries}```\n"


def is_hidden(app, what, name, member, skip, options):
    """None leaves it to Sphinx, which would also hide a property that needs no docstring."""
    if name in FOR_SUBCLASSES:
        return True
    is_property = isinstance(member, property | cached_property)
    return False if is_property and not name.startswith("_") else None


def add_index(app, error):
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_sidebar)
    app.connect("autodoc-skip-member", is_hidden)
    app.connect("build-finished", add_index)
