# Build with `make book` or `sumbook build`, which execute the notebooks through papermill first.
title: Sumbook
author: The Sumbook authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, .venv, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

bibtex_bibfiles: [book/refs.bib]

sphinx:
  extra_extensions: [sphinx.ext.autodoc]
  local_extensions:
    page_scripts: book/_ext
  recursive_update: true
  config:
    project: Sumbook
    language: en
    default_role: literal # for `names` in docstrings
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context: {default_mode: auto}
    html_theme_options: {navbar_persistent: []} # or the search box shows twice
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_member_order: bysource
    # Signatures name types, such as Path and Tensor, that are documented elsewhere.
    nitpick_ignore_regex: [["py:(class|data|obj)", ".*"]]
    # MyST-NB's two scripts with ours between them. The manager is that of ipywidgets 8.1.
    nb_ipywidgets_js:
      https://cdnjs.cloudflare.com/ajax/libs/require.js/2.3.4/require.min.js:
        integrity: sha256-Ae2Vz/4ePdIu6ZyI/5ZGsYnb+m0JlOmKPjt6XZ9JJkA=
        crossorigin: anonymous
      widgets.js:
        data-manager: https://cdn.jsdelivr.net/npm/@jupyter-widgets/html-manager@1.0.15/dist
      https://cdn.jsdelivr.net/npm/@jupyter-widgets/html-manager@1.0.15/dist/embed-amd.js:
        data-jupyter-widgets-cdn: https://cdn.jsdelivr.net/npm/
        crossorigin: anonymous
