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
  config:
    project: Sumbook
    language: en
    html_static_path: [book/_static]
    html_context: {default_mode: auto}
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_member_order: bysource
    # Signatures name types, such as Path and Tensor, that are documented elsewhere.
    nitpick_ignore_regex: [["py:(class|data|obj)", ".*"]]
