site_name: nemo-sklearn
site_description: NeMo Curator's text filters as scikit-learn estimators, bit for bit

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions: [pymdownx.highlight, pymdownx.superfences, tables]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            # A summary need not list every parameter.
            docstring_options: { warnings: false }
            heading_level: 3
            show_source: false

nav:
  - Quick start: index.md
  - Guides:
      - Moving from NeMo: moving-from-nemo.md
      - scikit-learn: scikit-learn.md
      - Thresholds and classifiers: quality.md
      - The report: report.md
      - The command: command.md
      - Large corpora: large-corpora.md
      - datasets, Polars and Ray Data: recipes.md
  - Catalogue:
      - Filters and modifiers: filters.md
      - Modifiers: modifiers.md
      - Languages: languages.md
      - Chinese and Japanese: chinese-japanese.md
      - Code, tokens and histograms: code.md
      - Personal data: pii.md
  - Reference:
      - Ties and reproducibility: ties.md
      - Parity: parity.md
      - Speed: speed.md
      - Limits: limits.md
      - API: api.md
      - Architecture: architecture.md
