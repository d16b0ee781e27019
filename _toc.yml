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
  - caption: Run it yourself
    chapters:
      - file: book/guide/install
      - file: book/guide/run
      - file: book/guide/gpu
      - file: book/guide/colab
      - file: book/guide/corpora
      - file: book/guide/scoring
      - file: book/guide/results
  - caption: Your own research
    chapters:
      - file: book/guide/own-data
      - file: book/guide/new-idea
      - file: book/guide/sweeps
      - file: book/guide/distributed
      - file: book/guide/library
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/notation
      - file: book/guide/api
      - file: book/guide/benchmarks
      - file: book/references
  - caption: For maintainers
    chapters:
      - file: book/guide/contributing
      - file: book/guide/maintaining
      - file: book/guide/publishing
