name: A new tag or category
description: No word in registry/taxonomy.json fits.
title: "Tag: "
labels: [taxonomy]
body:
  - type: input
    id: word
    attributes:
      label: The word, in kebab-case
    validations:
      required: true
  - type: input
    id: meaning
    attributes:
      label: What it means, in one line
    validations:
      required: true
  - type: textarea
    id: entries
    attributes:
      label: The entries that would have it
      description: Say why the nearest word that exists does not fit them.
    validations:
      required: true
