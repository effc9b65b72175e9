site_name: nemo-sklearn
site_description: NeMo Curator's text filters as scikit-learn estimators, bit for bit

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: { toc_depth: 3 }

validation:
  anchors: warn
  omitted_files: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            # A summary need not list every parameter.
            docstring_options: { warnings: false }
            # Hide what only the package itself calls.
            filters:
              - "!^_"
              - "!_batch$"
              - "!^(add|examine|is_current|is_filter|load_tokenizer|of|require_.*)$"
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_overloads: false
            show_root_full_path: false
            show_root_toc_entry: false
            show_source: false

nav:
  - Quick start: index.md
  - From a raw crawl to a training set: worked-example.md
  - Three uses:
      - Pipeline steps: scikit-learn.md
      - Quality models: quality.md
      - Certification: certification.md
  - Guides:
      - Moving from NeMo: moving-from-nemo.md
      - The command: command.md
      - File formats: formats.md
      - Large corpora: large-corpora.md
      - The report: report.md
      - datasets, Polars and Ray Data: recipes.md
  - Catalogue:
      - Filters and modifiers: filters.md
      - Modifiers: modifiers.md
      - Every script: multilingual.md
      - Languages: languages.md
      - Chinese and Japanese: chinese-japanese.md
      - Code and histograms: code.md
      - Counting tokens: tokens.md
      - Personal data: pii.md
  - Reference:
      - Ties and reproducibility: ties.md
      - Parity: parity.md
      - Certified releases: parity-releases.md
      - Speed: speed.md
      - Limits: limits.md
      - API: api.md
      - Architecture: architecture.md
