name: Promotion to verified
description: Ask the maintainers to give an entry the status verified.
title: "Verify: "
labels: [promotion]
body:
  - type: input
    id: entry
    attributes:
      label: The entry's name
    validations:
      required: true
  - type: checkboxes
    id: criteria
    attributes:
      label: The entry
      options:
        - label: has a contract, and has passed its daily check for the last 30 days
          required: true
        - label: has no known vulnerability for which a fix exists
          required: true
        - label: has a known licence, and a maintainer with a GitHub login
          required: true
  - type: textarea
    id: ownership
    attributes:
      label: What shows that the package or the URL belongs to the repository's owner
      description: Provenance is best. Say how you are connected to the server.
    validations:
      required: true
