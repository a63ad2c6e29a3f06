#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "posed/client/batch.h"
#include "posed/client/result.h"
#include "posed/v1/world_service.pb.h"

namespace posed::client {

class Connection;

struct StepperOptions {
  // Once tries of a step have failed for this long, it fails with the last one's error. With zero,
  // a step is tried only once.
  std::chrono::milliseconds give_up_after = std::chrono::seconds(30);
  // A daemon that takes longer than this over a step counts as lost.
  std::chrono::milliseconds max_silence = std::chrono::seconds(15);
};

// Steps one world over StepStream, on a connection of its own. It comes from Client::OpenStepper,
// and may outlive its client. One thread at a time may use it.
//
// If the stream is lost it opens another and sends the step again. It gives an id to each batch
// that lacks one, so the commands are applied once and the ticks are run once. Until it has had a
// first reply, a daemon that cannot be reached fails a step at once.
class Stepper {
 public:
  Stepper(Stepper&& other) noexcept;
  Stepper& operator=(Stepper&& other) noexcept;
  ~Stepper();

  // Applies the batch, runs one tick and answers the queries. The reply lasts until the next step.
  // An error is not final: the next step opens a new stream.
  Result<const v1::StepResponse*> Step(Batch batch = {}, std::vector<v1::Query> queries = {});

  // The same for a whole request, whose world it fills in. If it gives up without knowing whether
  // the step ran, it leaves its id in the batch, so that the same request can be given again.
  Result<const v1::StepResponse*> Step(v1::StepRequest& request);

 private:
  friend class Client;
  class State;

  Stepper(std::shared_ptr<const Connection> connection, std::string world,
          const StepperOptions& options);

  std::unique_ptr<State> state_;
};

}  // namespace posed::client
