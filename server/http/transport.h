#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/role.hpp>
#include <boost/container/static_vector.hpp>

#include "server/access/tls.h"
#include "server/host/executor.h"

namespace posed {

// A stream of Asio's that may or may not have TLS, so that Beast is compiled once and without it.
// Only its socket's strand may use it, and there every handler runs.
class Transport {
 public:
  using executor_type = boost::asio::any_io_executor;  // NOLINT(readability-identifier-naming)
  using Done = absl::AnyInvocable<void(boost::system::error_code)>;

  // `tls` may be null.
  Transport(boost::asio::ip::tcp::socket socket, const Tls* tls);

  bool secure() const;

  // Comes first. `done` may be called at once.
  void Handshake(Done done);

  // Says that nothing more will be sent, and closes once the other end has, or after a second.
  // Closing with bytes unread would reset the connection, and could take the last ones sent with
  // it.
  void HangUp(Done done);

  void Close();

  // Each takes the place of the last.
  void CloseAfter(WallClock::duration time);
  void KeepOpen();

  // NOLINTBEGIN(readability-identifier-naming): these are Asio's names.
  executor_type get_executor() const;

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    Read(Some<boost::asio::mutable_buffer>(buffers), std::forward<Handler>(handler));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Write(Some<boost::asio::const_buffer>(buffers), std::forward<Handler>(handler));
  }

  // Beast's WebSocket looks for these two.
  friend void beast_close_socket(Transport& transport) { transport.Close(); }
  template <typename Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, Transport& transport,
                             Handler&& handler) {
    transport.HangUp(std::forward<Handler>(handler));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  struct State;
  using Moved = absl::AnyInvocable<void(boost::system::error_code, size_t bytes)>;
  template <typename Buffer>
  using Few = boost::container::static_vector<Buffer, 16>;

  template <typename Buffer, typename Buffers>
  static Few<Buffer> Some(const Buffers& buffers) {
    Few<Buffer> few;
    auto next = boost::asio::buffer_sequence_begin(buffers);
    for (; next != boost::asio::buffer_sequence_end(buffers) && few.size() < few.capacity();
         ++next) {
      if (const Buffer buffer = *next; buffer.size() > 0) few.push_back(buffer);
    }
    return few;
  }

  void Read(const Few<boost::asio::mutable_buffer>& buffers, Moved done);
  void Write(const Few<boost::asio::const_buffer>& buffers, Moved done);

  std::shared_ptr<State> state_;
};

}  // namespace posed
