capabilities:
  plus:
    builtins:
      - name: kprov.distance
        type: function
        decl:
          args: [{type: string}, {type: string}]
        result: {type: number}
      - name: kprov.group
        type: function
        decl:
          args: [{type: any}]
        result: {type: any}
      - name: kprov.input
        type: function
        decl:
          args: [{type: any}]
        result: {type: any}
      - name: kprov.jq_covers
        type: function
        decl:
          args: [{type: any}, {type: any}, {type: any}]
        result: {type: boolean}
      - name: kprov.kapp_matches
        type: function
        decl:
          args: [{type: any}]
        result: {type: boolean}
      - name: kprov.kapp_order
        type: function
        decl:
          args: [{type: any}]
        result: {type: any}

project:
  roots: [rules]

rules:
  idiomatic:
    # Folders are named for the rule, without the kprov prefix of the package.
    directory-package-mismatch:
      level: ignore
    # The engine queries each rule's report itself.
    no-defined-entrypoint:
      level: ignore
  imports:
    # The engine loads the catalogues from YAML.
    unresolved-import:
      except-imports: [data.kprov.catalog, data.kprov.catalog.*]
    unresolved-reference:
      except-paths: [data.kprov.catalog, data.kprov.catalog.**]
  style:
    # Rules and library functions look things up in the input's indexes by design.
    external-reference:
      level: ignore
