version: v2
lint:
  use: [STANDARD, COMMENTS]
  ignore_only:
    # StepStream carries the very messages of Step.
    RPC_REQUEST_RESPONSE_UNIQUE: [posed/v1/world_service.proto]
    RPC_REQUEST_STANDARD_NAME: [posed/v1/world_service.proto]
    RPC_RESPONSE_STANDARD_NAME: [posed/v1/world_service.proto]
breaking:
  use: [FILE]
  # So that a language's package can be named when a client in it is first published.
  except: [FILE_SAME_GO_PACKAGE, FILE_SAME_JAVA_PACKAGE, FILE_SAME_JAVA_MULTIPLE_FILES]
