site_name: docsieve
site_description: Find the documents about one subject, and say what was missed.
use_directory_urls: false # so that the pages also open from a folder
exclude_docs: hooks/
watch: [README.md, CHANGELOG.md, man, python]

# `mkdocs build --strict` fails on a warning.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # else each page asks Google for its fonts
  icon:
    logo: material/filter-outline
  features:
    - content.code.copy
    - content.tabs.link
    - navigation.footer
    - navigation.tabs
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
extra_css: [style.css]

hooks:
  - docs/hooks/root_pages.py
  - docs/hooks/tabs.py
  - docs/hooks/formulas.py
  - docs/hooks/r_and_shell.py

markdown_extensions:
  - admonition
  - attr_list
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tabbed:
      alternate_style: true
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search:
      separator: '[\s\-.,:()=]+' # so that draw_audit finds Project.draw_audit()
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [docs/hooks/public_names.py]
            docstring_style: numpy
            docstring_section_style: list
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
            filters:
              - "!^_"
              # What one part of docsieve asks of another, and is no promise to users.
              - "!^(adopt|check|features_of|identity|vectors|forget|state|restored|read)$"
              - "!^(instructions|completed|screener|note_misfit|prepare_(from|pool|shortlist))$"
              - "!^(as_fitted|decide_by|edition|forecast|listing|counted|check_choice)$"

nav:
  - Home: index.md
  - Manual:
      - manual/start.md
      - manual/method.md
      - manual/labels.md
      - manual/audit.md
      - manual/findings.md
      - manual/referee.md
      - manual/recall.md
      - manual/keywords.md
      - manual/long-documents.md
      - manual/readers.md
      - manual/checking.md
      - manual/subjects.md
      - manual/questions.md
      - manual/team.md
      - manual/large-corpora.md
      - manual/comparing.md
      - manual/app.md
  - Look-up:
      - input.md
      - dates-and-groups.md
      - queries.md
      - projects.md
      - apply.md
      - r.md
  - Methods:
      - methods.md
      - learners.md
      - keywords-and-topics.md
      - engines.md
      - protocol.md
      - transfer.md
  - Measurements:
      - benchmarks.md
      - speed.md
      - replication.md
  - Reference:
      - Python:
          - reference/input.md
          - reference/project.md
          - reference/audit.md
          - reference/comparisons.md
          - reference/classifiers.md
          - reference/figures.md
          - reference/errors.md
      - R: reference/r.md
      - The shell: reference/shell.md
  - Changelog: changelog.md
  - Developers:
      - architecture.md
      - study-format.md
      - contributing.md
