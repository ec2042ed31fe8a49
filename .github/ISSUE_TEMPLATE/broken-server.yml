name: A listed server is broken
description: It does not start, or it does not do what its page says.
title: "Broken: "
labels: [broken server]
body:
  - type: markdown
    attributes:
      value: If the server may be malicious, report it privately instead, from this repository's Security tab.
  - type: input
    id: entry
    attributes:
      label: The entry's name
    validations:
      required: true
  - type: textarea
    id: what
    attributes:
      label: What you did, and what happened
      description: Name your client and your operating system.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The output of hive-mcp doctor
      description: Read it first, and take out anything private.
      render: text
