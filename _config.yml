title: Linear Models by Experiment
author: the authors of Linear Models by Experiment
copyright: "2027"
exclude_patterns: [".*", "**/.*", _build, benchmarks, code, data, dist, docs, tests, "[A-Z][A-Z]*.md", "**.ipynb", "**/site-packages"]
bibtex_bibfiles: [chapters/references.bib]

execute:
  # booktools executes the chapters itself. This is the most seconds that one cell may take.
  timeout: 120

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  # The published site's address, which notebooks link to and install from. BOOK_ADDRESS overrides it.
  baseurl: ""
  extra_footer: Text under CC BY 4.0, code under MIT, and each data set under its own terms.

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx_exercise]
  local_extensions:
    booktools: code
  config:
    autodoc_typehints: none
    bibtex_default_style: plain
    bibtex_reference_style: round
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, index-link.html, sbt-sidebar-nav.html]
    html_theme_options:
      collapse_navbar: true
      navbar_persistent: []
      search_bar_text: Search the book
      use_fullscreen_button: false
      footer_content_items: [extra-footer.html]
    myst_heading_anchors: 2
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    numfig_format:
      figure: Figure %s
    suppress_warnings: []
