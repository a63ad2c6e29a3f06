#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <spdlog/spdlog.h>

#include "server/http/bridge.h"
#include "server/http/connection.h"

namespace posed::web {
namespace {

namespace websocket = beast::websocket;

constexpr size_t kKeptBufferBytes = 64 << 10;

// Moves messages between a WebSocket and its Bridge, with one read and one write at a time.
class BridgeSocket final : public Attendee,
                           public Bridge::Socket,
                           public std::enable_shared_from_this<BridgeSocket> {
 public:
  BridgeSocket(std::unique_ptr<Attendance::Seat> seat, const Shared& shared, Transport transport,
               std::string_view token)
      : seat_(std::move(seat)),
        shared_(shared),
        stream_(std::move(transport)),
        bridge_(shared.channel, token) {
    stream_.next_layer().KeepOpen();
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(shared.max_message_bytes);
    // It pings when half of the time has passed in silence.
    stream_.set_option(websocket::stream_base::timeout{shared.timeout, shared.timeout, true});
    stream_.set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(http::field::server, "posed");
      response.set(http::field::sec_websocket_protocol, kSubprotocol);
    }));
  }

  void Start(const Request& upgrade, const Caller& caller) {
    seat_->Take(shared_from_this());
    const Leases::End lapse = [weak = weak_from_this(),
                               strand = stream_.get_executor()](const Error& why) {
      asio::post(strand, [weak, why] {
        if (const auto self = weak.lock()) self->Lapse(why);
      });
    };
    Result<Loan> lease = shared_.access.Lease(caller, lapse);
    if (!lease) return;
    lease_ = *std::move(lease);
    stream_.async_accept(upgrade, [this, self = shared_from_this()](IoError error) {
      if (error || phase_ == Phase::kClosed) return Cut();
      phase_ = Phase::kOpen;
      Pump();
    });
  }

  void Post(Task task) override {
    asio::post(stream_.get_executor(), [self = shared_from_this(), task = std::move(task)] {
      task();
      self->Pump();
    });
  }

  void Dismiss(Leave when) override {
    Post([this, when] {
      dismissed_ = true;
      if (when == Leave::kNow) Cut();
    });
  }

 private:
  enum class Phase { kHandshake, kOpen, kClosed };

  // The services end its streams, and the client is to hear of that first, if it is reading.
  void Lapse(const Error& why) {
    lapsed_ = why.message;
    stream_.next_layer().CloseAfter(shared_.timeout);
    Pump();
  }

  void Pump() {
    if (phase_ != Phase::kOpen) return;
    if (lapsed_ && bridge_.idle()) return Close(websocket::close_code::policy_error, *lapsed_);
    if (dismissed_ && bridge_.idle()) {
      return Close(websocket::close_code::going_away, "the daemon is shutting down");
    }
    if (!reading_ && bridge_.WantsInput()) Read();
    if (!writing_ && bridge_.Next() != nullptr) Write(*bridge_.Next());
  }

  void Read() {
    reading_ = true;
    stream_.async_read(input_, [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
      reading_ = false;
      if (phase_ != Phase::kOpen) return;
      if (error) return Cut();
      if (!stream_.got_binary()) {
        return Close(websocket::close_code::unknown_data, "messages must be binary");
      }
      const Status taken =
          bridge_.Receive({static_cast<const char*>(input_.data().data()), input_.size()}, self);
      if (!taken) return Close(websocket::close_code::protocol_error, taken.error().message);
      input_.clear();
      if (input_.capacity() > kKeptBufferBytes) input_.shrink_to_fit();
      Pump();
    });
  }

  void Write(const std::string& bytes) {
    writing_ = true;
    stream_.async_write(asio::buffer(bytes),
                        [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
                          writing_ = false;
                          if (phase_ != Phase::kOpen) return;
                          if (error) return Cut();
                          bridge_.Sent();
                          Pump();
                        });
  }

  void Close(websocket::close_code code, const std::string& reason) {
    spdlog::debug("HTTP: closing a WebSocket: {}", reason);
    phase_ = Phase::kClosed;
    bridge_.CancelAll();
    stream_.async_close({code, reason}, [self = shared_from_this()](IoError) { self->Cut(); });
  }

  void Cut() {
    phase_ = Phase::kClosed;
    bridge_.CancelAll();
    stream_.next_layer().Close();
  }

  std::unique_ptr<Attendance::Seat> seat_;
  const Shared& shared_;
  websocket::stream<Transport, /*deflateSupported=*/false> stream_;
  beast::flat_buffer input_;
  Bridge bridge_;
  Loan lease_;
  std::optional<std::string> lapsed_;  // Why its token no longer holds.
  Phase phase_ = Phase::kHandshake;
  bool reading_ = false;
  bool writing_ = false;
  bool dismissed_ = false;
};

}  // namespace

void StartBridgeSocket(std::unique_ptr<Attendance::Seat> seat, const Shared& shared,
                       Transport transport, const Request& upgrade, std::string_view token,
                       const Caller& caller) {
  std::make_shared<BridgeSocket>(std::move(seat), shared, std::move(transport), token)
      ->Start(upgrade, caller);
}

}  // namespace posed::web
