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

features:
  remote:
    check-version: false

project:
  roots: [rules]

rules:
  bugs:
    # Regal takes the "kprov" in a call to one of the builtins above for a variable.
    var-shadows-builtin:
      level: ignore
  idiomatic:
    # Folders are named for the rule, without the kprov prefix of the package.
    directory-package-mismatch:
      level: ignore
    # The engine queries each rule's report itself.
    no-defined-entrypoint:
      level: ignore
    # A comprehension is built once; a rule that is indexed into runs again for each key.
    prefer-set-or-object-rule:
      level: ignore
  imports:
    # The engine loads the catalogues from YAML.
    unresolved-import:
      except-imports: [data.kprov.catalog, data.kprov.catalog.*]
    unresolved-reference:
      except-paths: [data.kprov.catalog, data.kprov.catalog.**]
  performance:
    with-outside-test-context:
      ignore:
        files: ["*_test.rego"]
  style:
    # Regal does not read the arity of the builtins above, and takes their last argument for a result.
    function-arg-return:
      except-functions:
        [print, walk, kprov.distance, kprov.group, kprov.input, kprov.jq_covers, kprov.kapp_matches, kprov.kapp_order]
    # Rules and library functions look things up in the input's indexes by design.
    external-reference:
      level: ignore
