// The viewer's files, and who may have them.

#include <list>

#include <unistd.h>

#include "tests/e2e/web_client.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// A viewer, and beside it a file that must stay private.
struct ViewerFolder {
  ViewerFolder() {
    folder.Write("viewer/index.html", "<p>the page</p>");
    folder.Write("viewer/lib/main.js", "start()");
    folder.Write("viewer/style.css", "p {}");
    folder.Write("viewer/data.bin", std::string(3 << 20, 'd'));
    folder.Write("viewer/.hidden", "private");
    folder.Write("viewer/.git/config", "private");
    std::filesystem::create_symlink(folder.Write("outside.txt", "private"), viewer / "link.txt");
    std::filesystem::create_directory_symlink(folder.path(), viewer / "up");
  }

  ScratchFolder folder;
  std::filesystem::path viewer = folder.path() / "viewer";
};

class Http : public ::testing::Test {
 protected:
  int Handshake(const std::string& headers) const {
    return Get(port_, "/rpc", headers + kUpgradeHeaders + "Sec-WebSocket-Protocol: posed.v1\r\n")
        .status;
  }

  int StatusOf(const std::string& request) const {
    const Line line(port_);
    line.Send(request);
    return line.ReceiveReply().status;
  }

  ViewerFolder files_;
  Daemon daemon_{WithHttp({"--viewer-dir", files_.viewer, "--http-host", "Studio.example",
                           "--http-host", "lab", "--http-origin", "https://tools.example:443/"})};
  uint16_t port_ = HttpPort(daemon_);
};

TEST_F(Http, ServesEachFileWithItsTypeAndAStrictPolicy) {
  HttpReply page = Get(port_, "/?world=demo");
  EXPECT_EQ(page.status, 200);
  EXPECT_EQ(page.body, "<p>the page</p>");
  EXPECT_EQ(page.headers["Content-Type"], "text/html; charset=utf-8");
  EXPECT_EQ(page.headers["X-Content-Type-Options"], "nosniff");
  EXPECT_THAT(page.headers["Content-Security-Policy"],
              AllOf(HasSubstr("default-src 'self';"), HasSubstr("frame-ancestors 'none'"),
                    Not(HasSubstr("script-src"))));
  EXPECT_EQ(Get(port_, "/lib/main.js").headers["Content-Type"], "text/javascript; charset=utf-8");
  EXPECT_EQ(Get(port_, "/style.css").headers["Content-Type"], "text/css; charset=utf-8");
  HttpReply data = Get(port_, "/data.bin");
  EXPECT_EQ(data.headers["Content-Type"], "application/octet-stream");
  EXPECT_TRUE(data.body == std::string(3 << 20, 'd'));
}

TEST_F(Http, AnswersRequestsInARowOnOneConnectionAndHeadWithNoBody) {
  const Line line(port_);
  line.Send(
      "HEAD /style.css HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "GET /lib/main.js HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  EXPECT_EQ(line.ReceiveReply(/*with_body=*/false).headers["Content-Length"], "4");
  EXPECT_EQ(line.ReceiveReply().body, "start()");
  EXPECT_EQ(line.Receive(1), "");
}

TEST_F(Http, ServesNothingButTheFilesThatItStartedWith) {
  files_.folder.Write("viewer/late.txt", "private");
  const std::string outside = files_.folder.path() / "outside.txt";
  for (const std::string& target : std::vector<std::string>{
           "/../outside.txt", "/lib/../../outside.txt", "/%2e%2e/outside.txt", "/..%2foutside.txt",
           "/..\\outside.txt", "../outside.txt", outside, "/" + outside, "/link.txt",
           "/up/outside.txt", "/.hidden", "/.git/config", "/late.txt", "/lib", "/index.html%00"}) {
    const HttpReply reply = Get(port_, target);
    EXPECT_EQ(reply.status, 404) << target;
    EXPECT_THAT(reply.body, Not(HasSubstr("private"))) << target;
  }
}

TEST_F(Http, AnswersOnlyToNamesThatNoOtherSiteCanHave) {
  for (const std::string host : {"localhost", "LocalHost:81", "posed.localhost:81", "127.0.0.1:81",
                                 "192.0.2.7", "[::1]", "[::1]:81", "studio.example:81", "lab"}) {
    EXPECT_EQ(Get(port_, "/", "Host: " + host + "\r\n").status, 200) << host;
    EXPECT_EQ(Handshake("Host: " + host + "\r\n"), 101) << host;
  }
  for (const std::string host : {"other.example", "other.example:81", "localhost.other.example",
                                 "127.0.0.1.other.example", "notlocalhost", "a.studio.example",
                                 "localhost:81@other.example", "[::1", "a/.localhost", ""}) {
    const HttpReply reply = Get(port_, "/", "Host: " + host + "\r\n");
    EXPECT_EQ(reply.status, 403) << host;
    EXPECT_THAT(reply.body, HasSubstr("--http-host"));
    EXPECT_EQ(Handshake("Host: " + host + "\r\n"), 403) << host;
  }
  EXPECT_EQ(Get(port_, "/", "").status, 400);
  EXPECT_EQ(Get(port_, "/", "Host: localhost\r\nHost: other.example\r\n").status, 400);
}

TEST_F(Http, OpensASocketOnlyForItsOwnPagesAndThoseAllowed) {
  const auto from = [&](const std::string& origin) {
    return Handshake("Host: localhost:81\r\nOrigin: " + origin + "\r\n");
  };
  for (const char* origin :
       {"http://localhost:81", "https://localhost:81", "https://tools.example"}) {
    EXPECT_EQ(from(origin), 101) << origin;
  }
  for (const char* origin :
       {"http://other.example", "http://localhost:82", "http://localhost", "http://192.0.2.7:81",
        "http://tools.example", "https://tools.example.other.example", "null", ""}) {
    EXPECT_EQ(from(origin), 403) << origin;
  }
}

TEST_F(Http, TheSocketNeedsItsSubprotocol) {
  const std::string upgrade = std::string("Host: localhost\r\n") + kUpgradeHeaders;
  EXPECT_THAT(Get(port_, "/rpc").body, HasSubstr("WebSocket"));
  EXPECT_EQ(Get(port_, "/rpc", upgrade).status, 400);
  EXPECT_EQ(Get(port_, "/rpc", upgrade + "Sec-WebSocket-Protocol: posed.v2\r\n").status, 400);
  HttpReply reply = Get(port_, "/rpc", upgrade + "Sec-WebSocket-Protocol: chat, posed.v1\r\n");
  EXPECT_EQ(reply.headers["Sec-WebSocket-Protocol"], "posed.v1");
  EXPECT_EQ(reply.headers["Sec-WebSocket-Accept"], "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=") << "RFC 6455";
}

TEST_F(Http, RefusesWhatIsMalformedOrTooLargeAndGoesOn) {
  const std::string start = " / HTTP/1.1\r\nHost: localhost\r\n";
  EXPECT_EQ(StatusOf("\x16\x03\x01 hello\r\n\r\n"), 400);
  EXPECT_EQ(StatusOf("DELETE" + start + "\r\n"), 405);
  EXPECT_EQ(StatusOf("POST" + start + "Content-Length: 1000000000\r\n\r\n"), 413);
  EXPECT_EQ(StatusOf("GET" + start + "Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n"), 413);
  EXPECT_EQ(StatusOf("GET" + start + "Cookie: " + std::string(40'000, 'c') + "\r\n\r\n"), 431);
  EXPECT_EQ(StatusOf("GET" + start + "Cookie: " + std::string(15'000, 'c') + "\r\n\r\n"), 200);
}

TEST_F(Http, TakesOnlySoManyConnectionsAtATime) {
  std::list<WebSocket> sockets;
  for (int i = 0; i < 256; ++i) sockets.emplace_back(port_);
  EXPECT_EQ(Line(port_).ReceiveReply().status, 503);
  sockets.clear();
  int tries = 0;  // The daemon takes a moment to see that they have gone.
  for (; tries < 3000 && Get(port_, "/").status != 200; ++tries) usleep(20'000);
  EXPECT_LT(tries, 3000);
}

TEST(HttpTimeout, ClosesAConnectionThatIsSilentOrNeverEndsItsRequest) {
  Daemon daemon(WithHttp({"--http-timeout-seconds", "0.2"}));
  EXPECT_EQ(Line(HttpPort(daemon)).Receive(1), "");
  const Line trickle(HttpPort(daemon));
  trickle.Send("GET / HTTP/1.1\r\nCookie: ");
  int bytes = 0;
  for (; bytes < 3000 && trickle.Send("c"); ++bytes) usleep(20'000);
  EXPECT_LT(bytes, 3000);
}

TEST(HttpStartup, WithNoViewerThePageSaysHowToGetOneAndCallsWork) {
  const ScratchFolder empty;
  Daemon daemon(WithHttp({"--viewer-dir", empty.path()}));
  EXPECT_THAT(Get(HttpPort(daemon), "/").body,
              AllOf(HasSubstr("Node.js"), HasSubstr("./dev build")));
  EXPECT_TRUE(WebSocket(HttpPort(daemon))
                  .Call<v1::GetDaemonResponse>("DaemonService/GetDaemon", v1::GetDaemonRequest()));
}

TEST(HttpStartup, FindsTheViewerBesideItsOwnFolder) {
  const ScratchFolder prefix;
  prefix.Write("share/posed/viewer/index.html", "installed");
  std::filesystem::create_directory(prefix.path() / "bin");
  std::filesystem::copy_file(POSED_DAEMON, prefix.path() / "bin/posed");
  Process daemon((prefix.path() / "bin/posed").native(), WithHttp({"--listen", "127.0.0.1:0"}));
  daemon.AwaitAddress();
  EXPECT_EQ(Get(HttpPort(daemon), "/").body, "installed");
}

TEST(HttpStartup, WhatCannotBeUsedExits1AndIsNamed) {
  const ScratchFolder folder;
  Daemon first(WithHttp());
  const std::vector<std::vector<std::string>> cases = {
      {"--http", fmt::format("127.0.0.1:{}", HttpPort(first))},
      {"--http", "127.0.0.1:0", "--viewer-dir", folder.path() / "absent"},
      {"--http", "127.0.0.1:0", "--http-host", "lab:80"},
      {"--http", "127.0.0.1:0", "--http-origin", "tools.example"},
      {"--http", "127.0.0.1:0", "--http-origin", "https://tools.example/page"}};
  for (std::vector<std::string> arguments : cases) {
    const std::string culprit = std::filesystem::path(arguments.back()).filename();
    arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0", "--demo"});
    const Exit exit = Process("posed", arguments).Wait();
    EXPECT_EQ(exit.code, 1) << culprit;
    EXPECT_THAT(exit.err, HasSubstr(culprit + "'"));
  }
}

}  // namespace
}  // namespace posed::test
