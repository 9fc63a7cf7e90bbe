# The settings of Zensical, which builds the site.
site_name: pyembed
site_dir: output/site
use_directory_urls: false  # so that it also opens from a folder
strict: true
exclude_docs: "*.py*"
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: material
  font: false  # no request leaves the page
  features: [content.code.copy, content.tabs.link, navigation.sections]
extra_css: [wide.css]
markdown_extensions:
  - pymdownx.snippets:
      check_paths: true
  - pymdownx.superfences
  - pymdownx.blocks.tab:
      alternate_style: true
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warnings: false}
            extensions: [docs/fence_examples.py]
            filters: ["!^_"]
            inherited_members: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Start: [install.md, concepts.md]
  - Guide:
      - guide/getting_started.md
      - guide/paper.md
      - guide/who_and_when.md
      - guide/checking_a_score.md
      - guide/gender_over_time.md
      - guide/static_or_bert.md
      - guide/other_languages.md
      - guide/meaning_change.md
      - guide/pretrained_bias.md
      - guide/coming_from.md
      - guide/classifying_texts.md
  - Studies:
      [choosing.md, study.md, questions.md, who-when.md, labels.md, uses.md, intervals.md, measures.md, dictionaries.md, dimensions.md, paper.md]
  - Data: [corpus.md, files.md, large.md, clusters.md, gpu.md]
  - Models: [models.md, meaning.md, neural.md, evaluation.md]
  - Look up: [troubleshooting.md, r.md, compatibility.md, command-line.md, api.md, changelog.md]
  - Background: [validation.md, performance.md, contributing.md, storage.md]
