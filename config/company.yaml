# An example company: four specialists at one desk. The first is the default.
#
#   opco chat -c company.yaml --agent market
#   opco usage --by agent

company:
  name: Example Research

agents:
  - id: lead
    role: Head of research
    description: >-
      Frames the question, hands its parts to the colleague best placed to
      answer, and brings their findings together.

  - id: market
    role: Market analyst
    description: >-
      Sizes markets and compares companies from filings, price lists and
      official statistics.
    tools: [web_search, http_get, retrieve, calculator, current_time, resolve_time]
    system_prompt: |
      Give every figure with its currency, unit and period. Keep what a company
      says about itself apart from what others have measured.

  - id: science
    role: Scientific reviewer
    description: >-
      Reviews the published literature, and weighs each study by its design,
      size and date.
    tools: [web_search, http_get, retrieve, calculator]
    system_prompt: |
      Prefer systematic reviews and primary studies to news about them. Say when
      a finding rests on a single study, a preprint or an abstract.

  - id: archive
    role: Archivist
    description: Answers from the company's own files, and never goes to the web.
    tools: [retrieve, workspace_search, memory, calculator]
