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
  # Until the protos name a Go module, users give their own, and that overrides one named later.
  except: [FILE_SAME_GO_PACKAGE]
