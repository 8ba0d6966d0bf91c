openapi: 3.0.3
info:
  title: Phishgate API
  version: "1"
  description: >-
    Classifies URLs, scans mail, and reviews the quarantine. Create a token with
    `phishgate review token create NAME --role ROLE`. Each operation's `x-role` is the least role that may use it:
    viewer, then reviewer, then admin. A viewer gets each reason's code in place of its text, and its `q` does not
    search the text of mail. Scores run from 0 to 1, and higher is worse.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /predict:
    post:
      operationId: predict
      x-role: reviewer
      summary: Classify one URL or many. No link is opened.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: object, additionalProperties: false, required: [url], properties: {url: {type: string}}}
                - type: object
                  additionalProperties: false
                  required: [urls]
                  properties:
                    urls: {type: array, maxItems: 10000, items: {type: string}}
      responses:
        "200":
          description: One verdict for `url`, or a list in the order of `urls`.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/URLVerdict"
                  - type: object
                    required: [results]
                    properties:
                      results: {type: array, items: {$ref: "#/components/schemas/URLVerdict"}}
        default: {$ref: "#/components/responses/Error"}
  /scan:
    post:
      operationId: scan
      x-role: reviewer
      summary: Score a message. It is neither stored nor sent, and its sender counts as unverified.
      requestBody:
        required: true
        content:
          message/rfc822:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema: {type: object, required: [file], properties: {file: {type: string, format: binary}}}
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        default: {$ref: "#/components/responses/Error"}
  /quarantine:
    get:
      operationId: listMessages
      x-role: viewer
      summary: List messages in the quarantine, newest first.
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [held, requested, released, confirmed, all], default: held}}
        - {name: campaign, in: query, schema: {type: string, pattern: "^[0-9]+$"}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/sender"
        - $ref: "#/components/parameters/recipient"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/since_time"
        - $ref: "#/components/parameters/until_time"
        - $ref: "#/components/parameters/min_score"
        - $ref: "#/components/parameters/max_score"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of messages.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Summary"}}
                  next: {$ref: "#/components/schemas/ID"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: decideMany
      x-role: reviewer
      summary: Release, confirm or delete many messages.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [decision, ids]
              properties:
                decision: {type: string, enum: [release, confirm, delete]}
                ids: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ID"}}
      responses:
        "200":
          description: One result for each ID, in order. One that failed has an error.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results:
                    type: array
                    items: {type: object, required: [id], properties: {id: {$ref: "#/components/schemas/ID"}, error: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /quarantine/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getMessage
      x-role: reviewer
      summary: All that is known of a message, but for its bytes.
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteMessage
      x-role: reviewer
      summary: Delete a message for good.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}
  /quarantine/{id}/raw:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRaw
      x-role: reviewer
      summary: The bytes that were scored.
      responses:
        "200":
          description: The message, as a download.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Error"}
  /quarantine/{id}/scan:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: scanAgain
      x-role: reviewer
      summary: Score a held message again, with the envelope and the authentication results of its arrival. Nothing is stored.
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        default: {$ref: "#/components/responses/Error"}
  /quarantine/{id}/release:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: release
      x-role: reviewer
      summary: Send a message to its envelope recipients, or to those named. A second call gets 409.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                recipients: {type: array, minItems: 1, items: {type: string}}
      responses:
        "200":
          description: Postfix took the message for each recipient.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Receipts"}
        "502":
          description: Postfix did not take it for some, whose copies stay held.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Receipts"}, {$ref: "#/components/schemas/Error"}]
        default: {$ref: "#/components/responses/Error"}
  /quarantine/{id}/confirm:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: confirm
      x-role: reviewer
      summary: Confirm a message as phishing.
      responses:
        "204": {description: Confirmed.}
        default: {$ref: "#/components/responses/Error"}
  /log:
    get:
      operationId: listVerdicts
      x-role: viewer
      summary: Search the log of every verdict, newest first.
      parameters:
        - {name: outcome, in: query, schema: {$ref: "#/components/schemas/Outcome"}}
        - {name: link, in: query, description: "A host that the mail links to, with its subdomains. A URL stands for its host.", schema: {type: string}}
        - {name: attachment, in: query, description: The SHA-256 of an attachment., schema: {type: string}}
        - {name: message_id, in: query, description: "A whole Message-ID, with or without its angle brackets.", schema: {type: string}}
        - {name: campaign, in: query, description: The campaign of an entry or of a held message., schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/sender"
        - $ref: "#/components/parameters/recipient"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/since_time"
        - $ref: "#/components/parameters/until_time"
        - $ref: "#/components/parameters/min_score"
        - $ref: "#/components/parameters/max_score"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Entry"}}
                  next: {$ref: "#/components/schemas/ID"}
        default: {$ref: "#/components/responses/Error"}
  /audit:
    get:
      operationId: listEvents
      x-role: viewer
      summary: Search the audit log, newest first.
      parameters:
        - {name: q, in: query, description: "Text that the actor, the action or the detail holds, word by word.", schema: {type: string}}
        - {name: action, in: query, schema: {type: string, example: release}}
        - {name: message, in: query, description: A message in the quarantine., schema: {$ref: "#/components/schemas/ID"}}
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/since_time"
        - $ref: "#/components/parameters/until_time"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next: {$ref: "#/components/schemas/ID"}
        default: {$ref: "#/components/responses/Error"}
  /log/{id}/copies:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: copiesOfEntry
      x-role: viewer
      summary: List who received an entry's message, or one related to it.
      responses:
        "200":
          description: The copies, in groups.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Spread"}
        default: {$ref: "#/components/responses/Error"}
  /reports:
    get:
      operationId: listReports
      x-role: viewer
      summary: List what users have reported, newest first. Equal reports are one.
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, confirmed, dismissed, all], default: all}}
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of reports.
          content:
            application/json:
              schema: {type: object, required: [results], properties: {results: {type: array, items: {$ref: "#/components/schemas/UserReport"}}, next: {$ref: "#/components/schemas/ID"}}}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: showReport
      x-role: reviewer
      summary: Show a report, with the message's whole verdict and the reporters' comments.
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UserReport"}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/raw:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: downloadReported
      x-role: reviewer
      summary: Download the reported message.
      responses:
        "200":
          description: A mail, or an Outlook .msg file.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/copies:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: copiesOfReport
      x-role: viewer
      summary: List who received the reported message, or one related to it.
      responses:
        "200":
          description: The copies, in groups.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Spread"}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/confirm:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: confirmReport
      x-role: reviewer
      summary: Confirm a reported message as phishing. No mail is moved.
      responses:
        "204": {description: Confirmed.}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/dismiss:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: dismissReport
      x-role: reviewer
      summary: Dismiss a report, and take back any confirmation.
      responses:
        "204": {description: Dismissed.}
        default: {$ref: "#/components/responses/Error"}
  /pulls:
    post:
      operationId: pull
      x-role: reviewer
      summary: Move the delivered copies of some log entries to Junk, over IMAP.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [entries], properties: {entries: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ID"}}}}
      responses:
        "200":
          description: A result for each message and mailbox that there was something to do for.
          content:
            application/json:
              schema: {type: object, required: [results], properties: {results: {type: array, items: {$ref: "#/components/schemas/Pull"}}}}
        default: {$ref: "#/components/responses/Error"}
  /pulls/undo:
    post:
      operationId: undoPull
      x-role: reviewer
      summary: Put those copies back where they were.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [entries], properties: {entries: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ID"}}}}
      responses:
        "200":
          description: A result for each message and mailbox that there was something to do for.
          content:
            application/json:
              schema: {type: object, required: [results], properties: {results: {type: array, items: {$ref: "#/components/schemas/Pull"}}}}
        default: {$ref: "#/components/responses/Error"}
  /senders:
    get:
      operationId: listSenders
      x-role: viewer
      summary: List the allow and block entries, newest first. Those of the configuration file come last, without actor and created.
      responses:
        "200":
          description: The entries.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Sender"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setSender
      x-role: reviewer
      summary: Block a sender, or as an admin allow one. An entry that could never match gets 400, with the cause.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Sender"}
      responses:
        "200":
          description: The entry as it is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sender"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeSender
      x-role: admin
      summary: Remove an entry. If there is none, the answer is 409.
      parameters: [{name: pattern, in: query, required: true, schema: {type: string}}]
      responses:
        "204": {description: Removed.}
        default: {$ref: "#/components/responses/Error"}
  /links:
    get:
      operationId: listLinks
      x-role: viewer
      summary: List the blocked links, newest first. Those of the configuration file come last, without actor and created.
      responses:
        "200":
          description: The entries.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/BlockedLink"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: blockLink
      x-role: reviewer
      summary: Block a link. An entry that could never match, or that covers a whole shared host or tracker, gets 400, with the cause.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BlockedLink"}
      responses:
        "200":
          description: The entry as it is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BlockedLink"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unblockLink
      x-role: admin
      summary: Remove an entry. If there is none, the answer is 409.
      parameters: [{name: pattern, in: query, required: true, schema: {type: string}}]
      responses:
        "204": {description: Removed.}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/ID"}}
    q: {name: q, in: query, description: Words of the subject or of a name or address or Message-ID. In the quarantine also of the text. The last may be the start of a word., schema: {type: string}}
    sender: {name: sender, in: query, description: "An address, a domain with its subdomains, or the start of an address, in From or the envelope.", schema: {type: string}}
    recipient: {name: recipient, in: query, description: "An address, a domain with its subdomains, or the start of an address.", schema: {type: string}}
    since: {name: since, in: query, description: "The first date in the gateway's time zone, or an RFC 3339 time.", schema: {type: string, example: "2026-03-01"}}
    until: {name: until, in: query, description: "The last date, or an RFC 3339 time.", schema: {type: string, example: "2026-03-31"}}
    since_time: {name: since_time, in: query, description: "The first minute on that date, or today.", schema: {type: string, example: "08:30"}}
    until_time: {name: until_time, in: query, description: "The last minute on that date, or today.", schema: {type: string, example: "17:00"}}
    min_score: {name: min_score, in: query, schema: {$ref: "#/components/schemas/Score"}}
    max_score: {name: max_score, in: query, schema: {$ref: "#/components/schemas/Score"}}
    before: {name: before, in: query, description: The `next` of the page before., schema: {$ref: "#/components/schemas/ID"}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
  responses:
    Verdict:
      description: The verdict, by the thresholds and the allow and block entries in force.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Verdict"}
    Error:
      description: >-
        400 bad request, 401 no valid token, 403 refused by the token's role, 404 no such message, 409 not possible in the message's state,
        413 too large, 422 not a web address, 503 too busy, or a fault of the gateway or its database.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
  schemas:
    ID: {type: string, pattern: "^[0-9a-vA-V]{13}$"}
    Score: {type: number, minimum: 0, maximum: 1}
    Texts: {type: array, nullable: true, items: {type: string}}
    Findings:
      type: array
      description: The reasons again, in order, with codes and weights. Empty for mail stored before reasons had codes.
      items:
        type: object
        required: [code, weight, text]
        properties:
          code: {type: string, description: "Stays the same from one release to the next, which the text may not."}
          weight: {type: number, description: "What the reason added to the score, in log-odds."}
          text: {type: string}
    Sender:
      type: object
      required: [pattern, rule]
      properties:
        pattern: {type: string, description: "An address, a domain, or .domain for its subdomains. Blocking a domain without @ stores both. It may be followed by via and the domain that signs or sends the mail."}
        patterns: {type: array, readOnly: true, items: {type: string}, description: All entries that a POST stored.}
        warnings: {type: array, readOnly: true, items: {type: string}, description: Where a POST did more than one would think.}
        rule: {type: string, enum: [allow, block]}
        actor: {type: string, readOnly: true}
        created: {type: string, format: date-time, readOnly: true}
    Event:
      type: object
      required: [id, time, actor, action, detail]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        time: {type: string, format: date-time}
        actor: {type: string}
        action: {type: string}
        message: {$ref: "#/components/schemas/ID"}
        detail: {type: string}
    BlockedLink:
      type: object
      required: [pattern]
      properties:
        pattern: {type: string, description: "A host with its subdomains, or the start of a URL. Add /* to confirm a whole shared host."}
        actor: {type: string, readOnly: true}
        created: {type: string, format: date-time, readOnly: true}
    State: {type: string, enum: [held, released, confirmed]}
    Outcome: {type: string, enum: [delivered, tagged, quarantined, rejected, deferred]}
    Error: {type: object, required: [error], properties: {error: {type: string}}}
    URLVerdict:
      type: object
      required: [url, class, confidence, score]
      properties:
        url: {type: string, description: The text as it was sent.}
        judged: {type: string, description: "The URL found in it, if that differs."}
        host: {type: string, description: "Where it leads, without wrappers."}
        class: {type: string, enum: [benign, phishing, defacement, malware, ""]}
        confidence: {$ref: "#/components/schemas/Score"}
        score: {$ref: "#/components/schemas/Score"}
        probabilities: {type: object, nullable: true, additionalProperties: {type: number}}
        error: {type: string, description: Why this entry of `urls` is not a web address. Its class is then empty.}
    Verdict:
      type: object
      required: [score, action, reasons, detectors, links]
      properties:
        score: {$ref: "#/components/schemas/Score"}
        action: {type: string, enum: [deliver, tag, quarantine]}
        reasons: {$ref: "#/components/schemas/Texts"}
        findings: {$ref: "#/components/schemas/Findings"}
        detectors: {type: object, additionalProperties: {type: number}}
        links:
          type: array
          nullable: true
          items:
            type: object
            properties:
              url: {type: string, description: "The target, without wrappers."}
              class: {type: string}
              confidence: {$ref: "#/components/schemas/Score"}
              score: {$ref: "#/components/schemas/Score"}
              text: {type: string, description: The text shown for the link.}
              where: {type: string}
        subject: {type: string}
        from: {type: string}
        attachments:
          type: array
          items: {type: object, properties: {name: {type: string}, type: {type: string}, size: {type: integer}, sha256: {type: string}}}
        limit: {type: string, description: The structural limit that the message passed.}
        unscanned: {type: string, description: The fault that cut the scan short.}
        history: {type: array, items: {type: string}, description: What the site knew of the sender.}
    Summary:
      type: object
      required: [id, received, state, subject, sender, from, recipients, score]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        received: {type: string, format: date-time}
        state: {$ref: "#/components/schemas/State"}
        subject: {type: string}
        sender: {type: string, description: The envelope sender.}
        from: {type: string, description: The address in From.}
        from_name: {type: string}
        recipients: {$ref: "#/components/schemas/Texts"}
        score: {$ref: "#/components/schemas/Score"}
        reasons: {$ref: "#/components/schemas/Texts"}
        findings: {$ref: "#/components/schemas/Findings"}
        requested: {type: boolean, description: A recipient has asked for its release.}
        campaign: {type: string, description: Equal for near-identical messages.}
        recipient_states:
          type: array
          items:
            type: object
            properties:
              address: {type: string}
              notify: {type: string}
              orcpt: {type: string}
              state: {$ref: "#/components/schemas/State"}
              note: {type: string, description: "Postfix's answer to the last release, or why that failed."}
              releasing: {type: boolean}
              in_doubt: {type: boolean, description: "A release has no known end, so the recipient may have the message."}
              requested: {type: boolean}
    Report:
      allOf:
        - $ref: "#/components/schemas/Summary"
        - type: object
          properties:
            arrival:
              type: object
              properties:
                client: {type: string}
                server: {type: string}
                helo: {type: string}
                tls: {type: string}
                relay: {type: object, description: "The host that passed the message on, if client and helo come from its Received header."}
                path: {type: object, description: "The domains that passed DKIM or SPF (via), a trusted forwarder, and a forged domain."}
                authentication_results: {type: string}
                authentication: {type: object, additionalProperties: {type: boolean}}
            mail: {type: object, description: The address and the parameters of MAIL.}
            verdict: {$ref: "#/components/schemas/Verdict"}
            thresholds: {type: object, description: Those in force on arrival; 2 is never., additionalProperties: {type: number}}
            model_version: {type: string}
            copies: {type: integer, description: How often the sender offered this very message.}
            size: {type: integer}
    Receipts:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items: {type: object, properties: {recipient: {type: string}, delivered: {type: boolean}, in_doubt: {type: boolean}, reply: {type: string}}}
    UserReport:
      type: object
      required: [id, time, state, form, subject, from, score, action, reporters]
      description: It also has the message_id, link_hosts, attachment_hashes and campaign of an Entry.
      properties:
        id: {$ref: "#/components/schemas/ID"}
        time: {type: string, format: date-time, description: When it was first reported.}
        state: {type: string, enum: [open, confirmed, dismissed]}
        actor: {type: string, description: Who decided on it.}
        decided: {type: string, format: date-time}
        form: {type: string, enum: [attached, inline, note]}
        subject: {type: string}
        from: {type: string}
        from_name: {type: string}
        score: {$ref: "#/components/schemas/Score"}
        action: {type: string, enum: [deliver, tag, quarantine]}
        reasons: {$ref: "#/components/schemas/Texts"}
        findings: {$ref: "#/components/schemas/Findings"}
        entry: {$ref: "#/components/schemas/ID"}
        sender: {type: string}
        client: {type: string}
        reporters:
          type: array
          items: {type: object, properties: {address: {type: string}, time: {type: string, format: date-time}, comment: {type: string}}}
        verdict: {$ref: "#/components/schemas/Verdict"}
    Spread:
      type: object
      required: [groups, cut]
      properties:
        cut: {type: boolean, description: There was more than is listed.}
        groups:
          type: array
          items:
            type: object
            properties:
              key: {type: string}
              same: {type: boolean, description: "It is the message itself. Otherwise it is only related, and may be honest."}
              shared: {$ref: "#/components/schemas/Texts"}
              subject: {type: string}
              from: {type: string}
              from_name: {type: string}
              sender: {type: string}
              copies:
                type: array
                items:
                  type: object
                  properties:
                    entry: {$ref: "#/components/schemas/ID"}
                    time: {type: string, format: date-time}
                    recipient: {type: string}
                    mailbox: {type: string}
                    state: {type: string, enum: [delivered, tagged, released, quarantined]}
                    held: {$ref: "#/components/schemas/ID"}
                    pull: {$ref: "#/components/schemas/Pull"}
    Pull:
      type: object
      required: [entry, mailbox, result, detail]
      properties:
        entry: {$ref: "#/components/schemas/ID"}
        mailbox: {type: string}
        result: {type: string, enum: [moved, restored, absent, failed]}
        detail: {type: string}
        folders: {$ref: "#/components/schemas/Texts"}
        actor: {type: string}
        time: {type: string, format: date-time}
    Entry:
      type: object
      required: [id, time, outcome, score]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        time: {type: string, format: date-time}
        client: {type: string}
        sender: {type: string}
        from: {type: string}
        from_name: {type: string}
        subject: {type: string}
        recipients: {$ref: "#/components/schemas/Texts"}
        score: {$ref: "#/components/schemas/Score"}
        outcome: {$ref: "#/components/schemas/Outcome"}
        reasons: {$ref: "#/components/schemas/Texts"}
        findings: {$ref: "#/components/schemas/Findings"}
        reply: {type: string, description: "Postfix's answer, or the fault."}
        held: {$ref: "#/components/schemas/ID"}
        message_id: {type: string, description: Without angle brackets.}
        link_hosts: {$ref: "#/components/schemas/Texts"}
        attachment_hashes: {$ref: "#/components/schemas/Texts"}
        campaign: {type: string, description: Equal for near-identical text.}
        content: {type: string, description: "Equal for the same text, links and attachments."}
        authentication: {type: object, description: What was verified about the From domain.}
        path: {type: object, description: The domains behind that.}
        sealers: {$ref: "#/components/schemas/Texts"}
