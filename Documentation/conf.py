# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings for the manual. "make docs" builds it.

The pages use no markup of Sphinx's own, so that they also work on a git host.
They link to each other by file name, and this file converts those links.
"""

import re

project = "extpmu"
highlight_language = "none"
# Sphinx would otherwise turn "--" into a dash.
smartquotes = False
html_show_copyright = False
html_theme_options = {"page_width": "1100px"}

# `Text <page.rst>`__
PAGE_LINK = re.compile(r"`([^`<]+?)\s+<([\w-]+)\.rst>`__?")


def link_pages(app, page, source):
    """Convert a page's links. Those of the index also give the table of contents."""
    targets = [target for _, target in PAGE_LINK.findall(source[0])]
    source[0] = PAGE_LINK.sub(r":doc:`\1 <\2>`", source[0])
    if page == app.config.root_doc:
        source[0] += "\n.. toctree::\n   :hidden:\n\n"
        source[0] += "".join(f"   {target}\n" for target in dict.fromkeys(targets))


def setup(app):
    app.connect("source-read", link_pages)
