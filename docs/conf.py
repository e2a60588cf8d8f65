"""Sphinx's settings. `make docs` builds the site."""

from docutils import nodes
from latex2mathml.converter import convert

import statecodes

project, release = "statecodes", statecodes.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
default_role = "code"

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # it would turn the two hyphens of an option into a dash

autodoc_typehints = "none"
autodoc_member_order = "bysource"
numpydoc_show_class_members = False

html_theme = "furo"
html_title = f"statecodes {release}"
html_show_copyright = html_copy_source = False
html_math_renderer = "mathml"
html_static_path, html_css_files = ["_static"], ["equations.css"]


def typeset(writer, node):
    """Write an equation as MathML, which browsers draw without a script or the network."""
    is_block = isinstance(node, nodes.math_block)
    equation = convert(node.astext(), display="block" if is_block else "inline")
    writer.body.append(f'<div class="math-wrapper">{equation}</div>' if is_block else equation)
    raise nodes.SkipNode


def is_foreign(app, what, name, member, skip, options):
    """Leave out what a class inherits from other libraries, and what serves only `save`."""
    home = getattr(getattr(member, "fget", member), "__module__", None) or ""
    return skip or not home.startswith("statecodes") or name in ("to_arrays", "from_arrays")


def setup(app):
    app.add_html_math_renderer("mathml", (typeset, None), (typeset, None))
    app.connect("autodoc-skip-member", is_foreign)
