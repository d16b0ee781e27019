# Build with `make book` or `sumbook build`, which execute the notebooks through papermill first.
title: Sumbook
author: The Sumbook authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, .venv, "**.ipynb_checkpoints"]

# The addresses for launch buttons and downloaded notebooks. On GitHub, both can stay empty:
# book/guide/publishing.md says how they are found.
repository:
  url: ""
  branch: main
html:
  baseurl: ""

execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

bibtex_bibfiles: [book/refs.bib]

sphinx:
  extra_extensions: [sphinx.ext.autodoc]
  local_extensions:
    staged_only: book/_ext # first, since the others may need Sumbook
    heading_slugs: book/_ext
    page_scripts: book/_ext
    set_up_cells: book/_ext
    caveats: book/_ext
    glossary_links: book/_ext
    solutions: book/_ext
  recursive_update: true
  config:
    project: Sumbook
    language: en
    default_role: literal # for `names` in docstrings
    html_static_path: [book/_static]
    html_css_files: [book.css, try/try.css]
    html_js_files: [[book.js, {type: module}], [try/main.js, {type: module}]]
    html_favicon: book/_static/icon.svg
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: [] # or the search box shows twice
      repository_url: '' # leave empty: the theme refuses a host that it does not know
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_member_order: bysource
    # Signatures name types, such as Path and Tensor, that are documented elsewhere.
    nitpick_ignore_regex: [["py:(class|data|obj)", ".*"]]
    # Other people's scripts are served from the site itself: see book/vendor.toml.
    mathjax_path: vendor/mathjax/tex-svg-full.js
    nb_ipywidgets_js: {} # no page shows an ipywidget, since few of them respond without a kernel
