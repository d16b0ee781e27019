format: jb-book
root: book/index
parts:
  - caption: The basics
    chapters:
      - file: book/chapters/primer
  - caption: The papers
    chapters:
      - file: book/chapters/rush2015
      - file: book/chapters/chopra2016
      - file: book/chapters/nallapati2016
      - file: book/chapters/lopyrev2015
      - file: book/chapters/denil2014
  - caption: Side by side
    chapters:
      - file: book/chapters/free2026
      - file: book/chapters/comparison
  - caption: Labs
    chapters:
      - file: book/labs/lab1-rouge
      - file: book/labs/lab2-attention
      - file: book/labs/lab3-search
      - file: book/labs/lab4-recurrence
      - file: book/labs/lab5-pointer
      - file: book/labs/lab6-saliency
      - file: book/labs/teaching
  - caption: Guide
    chapters:
      - file: book/guide/install
      - file: book/guide/models
      - file: book/guide/run
      - file: book/guide/gpu
      - file: book/guide/colab
      - file: book/guide/distributed
      - file: book/guide/own-data
      - file: book/guide/new-idea
      - file: book/guide/sweeps
      - file: book/guide/score
      - file: book/guide/results
  - caption: Reference
    chapters:
      - file: book/guide/judging
      - file: book/guide/never-run
      - file: book/glossary
      - file: book/notation
      - file: book/guide/corpora
      - file: book/guide/importing
      - file: book/guide/scoring
      - file: book/guide/reading
      - file: book/guide/recipes
      - file: book/guide/training
      - file: book/guide/records
      - file: book/guide/library
      - file: book/guide/api
      - file: book/guide/benchmarks
      - file: book/references
  - caption: For maintainers
    chapters:
      - file: book/guide/contributing
      - file: book/guide/maintaining
      - file: book/guide/publishing
