openapi: 3.1.0
info:
  title: opco
  version: "1"
  description: A research desk. Every sentence of a brief or a reply is checked against a stored quotation.
servers: [{url: /api/v1}]
security: [{token: []}]
paths:
  /company/chat:
    post:
      operationId: chat
      summary: Say something to an agent, and get its checked reply
      description: Turns on one thread run one at a time, in order. There is nobody to ask, so an approval is a no.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ChatInput"}}}}
      responses:
        "200": {description: The reply, content: {application/json: {schema: {$ref: "#/components/schemas/ChatReply"}}}}
        default: &error {$ref: "#/components/responses/Error"}
  /company:
    get:
      operationId: getCompany
      summary: The company and its agents; the first is the default
      responses:
        "200": {description: The roster, content: {application/json: {schema: {$ref: "#/components/schemas/Company"}}}}
        default: *error
  /briefs:
    get:
      operationId: listBriefs
      summary: List the briefs, newest first, or search them
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 30}}
        - {name: offset, in: query, description: The `next` of the page before, schema: {type: integer}}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/BriefList"}}}}
        default: *error
    post:
      operationId: startBrief
      summary: Start a brief in the background
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BriefInput"}}}}
      responses:
        "202": &state {$ref: "#/components/responses/BriefState"}
        default: *error
  /briefs/{run}:
    parameters: &run [{name: run, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getBrief
      summary: The state of a brief, with its open question or its claims
      responses: {"200": *state, default: *error}
  /briefs/{run}/events:
    parameters: *run
    get:
      operationId: followBrief
      summary: Follow a brief's events, from its start
      description: Recorded events have ids from 1; `progress` has none. The last event is `end`, with the brief's state.
      parameters:
        - {name: Last-Event-ID, in: header, schema: {type: integer}}
        - {name: after, in: query, description: The same as Last-Event-ID, schema: {type: integer}}
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {type: string}}}}
        default: *error
  /briefs/{run}/markdown:
    parameters: *run
    get:
      operationId: getBriefMarkdown
      summary: The brief's file, as it now stands
      responses:
        "200": {description: The brief, content: {text/markdown: {schema: {type: string}}}}
        default: *error
  /briefs/{run}/html:
    parameters: *run
    get:
      operationId: getBriefHTML
      summary: The brief as one page that loads nothing
      responses:
        "200": {description: The page, content: {text/html: {schema: {type: string}}}}
        default: *error
  /briefs/{run}/answer:
    parameters: *run
    post:
      operationId: answerBrief
      summary: Answer the question that a brief waits on
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}}
      responses: {"200": *state, default: *error}
  /briefs/{run}/cancel:
    parameters: *run
    post:
      operationId: cancelBrief
      summary: Stop a brief; it can be resumed
      responses: {"200": *state, default: *error}
  /briefs/{run}/resume:
    parameters: *run
    post:
      operationId: resumeBrief
      summary: Go on with a stopped brief, without paying twice
      responses: {"202": *state, default: *error}
  /verify:
    post:
      operationId: verify
      summary: Check a report against the sources that it cites
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/VerifyInput"}}}}
      responses:
        "200": {description: "The verdicts, whether or not the report stands", content: {application/json: {schema: {$ref: "#/components/schemas/Verdicts"}}}}
        default: *error
  /usage:
    get:
      operationId: getUsage
      summary: Tokens and cost
      parameters:
        - {name: by, in: query, schema: {enum: [day, agent, model, run], default: day}}
        - {name: since, in: query, description: "A day, a month or an age, such as 30d", schema: {type: string}}
        - {name: run, in: query, schema: {type: string}}
      responses:
        "200": {description: The total and its parts, content: {application/json: {schema: {$ref: "#/components/schemas/UsageReport"}}}}
        default: *error
  /health:
    get:
      operationId: getHealth
      summary: Whether the server answers, and how busy it is
      responses:
        "200": {description: It does, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: *error
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: This description
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        default: *error
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    BriefState: {description: The brief's state, content: {application/json: {schema: {$ref: "#/components/schemas/BriefState"}}}}
    Error:
      description: >-
        400 bad request, 401 no token, 402 budget spent, 403 refused host, origin or path, 404 unknown,
        405 wrong method, 409 the run is in another state, 413 body too large, 422 nothing usable,
        429 too many in flight, 500 a fault of the server, 502 a provider failed, 503 interrupted.
      content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    ChatInput:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: &text {type: string}
        agent: *text
        thread: {type: string, description: Left out to start one}
        company: {type: string, description: "If given, it must be this server's"}
        <<: &scope
          from: {type: array, maxItems: 100, items: *text, description: "Only these URLs, and paths under the desk, its workspace or its library"}
          web: {type: boolean, description: Add the web to `from`}
          source: {enum: [web, openalex, arxiv, europepmc, wikipedia]}
          since: {type: string, description: "A day, a month or an age, such as 30d"}
          sites: &texts {type: array, items: *text}
          exclude_sites: *texts
          lang: {type: string, description: "A language code, such as de"}
    BriefInput:
      type: object
      required: [topic]
      additionalProperties: false
      properties:
        topic: {type: string, maxLength: 2000}
        depth: {enum: [quick, standard, deep], default: standard}
        words: {type: integer, minimum: 30, maximum: 5000}
        agent: *text
        template: {type: string, description: Markdown headings to follow}
        out: {type: string, description: "A new .md file, or a folder, in the desk"}
        timeout: {type: string, description: "When to stop researching and write, such as 90s"}
        approve: {type: boolean, description: Ask before the brief is written}
        <<: *scope
    VerifyInput:
      type: object
      description: One of the two.
      additionalProperties: false
      properties:
        report: {type: string, description: "A path in the desk, or a URL"}
        markdown: *text
    Answer:
      type: object
      required: [question, "yes"]
      additionalProperties: false
      properties:
        question: {type: string, description: "The question's id, which is the step of its event"}
        "yes": {type: boolean}
        for_run: {type: boolean, description: "Yes for the rest of the run, where that is offered"}
        text: {type: string, description: The edited document of a review}
    ChatReply:
      type: object
      required: [responses, thread, run, agent, model, text, sources, usage]
      properties:
        responses:
          type: array
          items: {type: object, required: [channel, text], properties: {channel: {enum: [reply, notice]}, text: *text}}
        thread: *text
        run: *text
        agent: *text
        model: *text
        text: *text
        notices: *texts
        <<: &findings
          sources:
            type: array
            items: {type: object, required: [id, url, title], properties: {id: *text, url: *text, title: *text, date: *text}}
          claims: {type: array, items: {$ref: "#/components/schemas/Claim"}}
          usage: {$ref: "#/components/schemas/Usage"}
    BriefState:
      type: object
      required: [run, topic, agent, model, status, sources, claims, usage]
      properties:
        run: *text
        topic: *text
        agent: *text
        model: *text
        status: {type: string, description: "running, waiting, done, or the kind of the error that stopped it"}
        path: *text
        updated: {type: string, format: date-time}
        error: {$ref: "#/components/schemas/Fault"}
        question:
          type: object
          required: [id, kind, prompt]
          properties:
            id: *text
            kind: {enum: [approval, review, clarification]}
            prompt: *text
            detail: *text
            choices: *texts
            offer_run: {type: boolean}
        <<: *findings
    BriefList:
      type: object
      required: [briefs]
      properties:
        next: &count {type: integer}
        briefs:
          type: array
          items:
            type: object
            required: [path, topic, excerpt]
            properties:
              path: *text
              run: *text
              topic: *text
              date: *text
              model: *text
              excerpt: *text
              verdicts: &counts {type: object, additionalProperties: *count}
    Claim:
      type: object
      required: [text, verdict]
      properties:
        text: *text
        verdict: {enum: [quoted, supported, matched, inference, unsupported, uncited, unreachable]}
        reason: *text
        url: {type: string, description: "In verify: the source as cited"}
        quote: {type: string, description: "In verify: the quotation"}
        quotes: {type: array, items: {type: object, properties: {label: *text, text: *text}}}
    Verdicts:
      type: object
      required: [verified, counts, claims]
      properties:
        verified: {type: boolean}
        reason: {type: string, description: Why it is not verified}
        counts: *counts
        claims: {type: array, items: {$ref: "#/components/schemas/Claim"}}
        notices: *texts
        edited: *texts
    Usage:
      type: object
      required: [input_tokens, output_tokens, cost_usd]
      properties:
        input_tokens: *count
        output_tokens: *count
        cost_usd: {type: [number, "null"], description: Null when a price is unknown}
    UsageReport:
      allOf:
        - $ref: "#/components/schemas/Usage"
        - type: object
          required: [by, groups]
          properties:
            by: *text
            groups: {type: array, items: {$ref: "#/components/schemas/Usage"}}
    Company:
      type: object
      required: [name, agents]
      properties:
        name: *text
        agents: {type: array, items: {type: object, required: [id], properties: {id: *text, role: *text, description: *text}}}
    Health:
      type: object
      required: [status, runs_in_flight, max_runs]
      properties: {status: {const: ok}, runs_in_flight: *count, max_runs: *count}
    Fault:
      type: object
      required: [kind, message]
      properties: {kind: *text, message: *text, hint: *text}
    Problem:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Fault"}
        thread: {type: string, description: The thread of a turn that failed}
        run: *text
