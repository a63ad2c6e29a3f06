// Every method and route, with every kind of bad token and a good one.

#include <map>
#include <set>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/unknown_field_set.h>

#include "tests/access/guarded.h"

namespace posed::test {
namespace {

namespace pb = google::protobuf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kReflection =
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

// What the token must cover.
enum Needs { kNothing, kAnyWorld, kItsWorld, kAllOfItsWorld, kEveryWorld };

struct Rule {
  std::string role;
  Needs needs;
  std::string request{};
};

// After docs/security.md. The requests that would change something are good ones.
const std::map<std::string, Rule>& Rules() {
  const std::string w = "world: 'w'";
  const std::string actor = "world: 'w' actor: 1";
  const std::string clip = "asset: 'arm' clip: 'slide'";
  static const std::map<std::string, Rule> rules = {
      {"grpc.health.v1.Health/Check", {"", kNothing}},
      {"grpc.health.v1.Health/Watch", {"", kNothing}},
      {kReflection + 1, {"watch", kAnyWorld}},
      {"DaemonService/GetDaemon", {"admin", kAnyWorld}},
      {"DaemonService/ListDaemons", {"admin", kAnyWorld}},

      {"WorldService/CreateWorld", {"admin", kAllOfItsWorld, "name: 'w2'"}},
      {"WorldService/DeleteWorld", {"admin", kAllOfItsWorld, "name: 'w3'"}},
      {"WorldService/GetWorld", {"watch", kItsWorld, "name: 'w'"}},
      {"WorldService/ListWorlds", {"watch", kAnyWorld}},
      {"WorldService/Apply",
       {"control", kItsWorld, w + " batch { commands { actor: 9 spawn { asset: 'arm' } } }"}},
      {"WorldService/Step", {"control", kAllOfItsWorld, w}},
      {"WorldService/StepStream", {"control", kAllOfItsWorld, w}},
      {"WorldService/Rewind", {"watch", kItsWorld, w}},
      {"WorldService/GetActor", {"watch", kItsWorld, actor}},
      {"WorldService/ListActors", {"watch", kItsWorld, w}},
      {"WorldService/GetPose", {"watch", kItsWorld, actor}},

      {"StreamService/Watch", {"watch", kItsWorld, w + " max_frames: 1"}},
      {"StreamService/Subscribe", {"watch", kItsWorld, "open { world: 'w' }"}},
      {"StreamService/GetPack", {"watch", kAnyWorld}},

      {"RecordingService/SaveSnapshot", {"admin", kAllOfItsWorld, w}},
      {"RecordingService/SaveRecording", {"admin", kAllOfItsWorld, w}},
      {"RecordingService/RestoreWorld", {"admin", kAllOfItsWorld, "options { name: 'w4' }"}},
      {"RecordingService/ControlReplay", {"control", kAllOfItsWorld, w}},

      {"AssetService/UploadAsset", {"admin", kEveryWorld, "name: 'new'"}},
      {"AssetService/CreateAsset",
       {"admin", kEveryWorld, "name: 'new' skeleton { name: 's' joints { name: 'root' } }"}},
      {"AssetService/PutClip", {"admin", kEveryWorld, clip}},
      {"AssetService/PutGraph", {"admin", kEveryWorld, "asset: 'arm'"}},
      {"AssetService/DeleteAsset", {"admin", kEveryWorld, "name: 'spare'"}},
      {"AssetService/GetAsset", {"watch", kAnyWorld, "name: 'arm'"}},
      {"AssetService/GetMesh", {"watch", kAnyWorld, "asset: 'arm'"}},
      {"AssetService/ListAssets", {"watch", kAnyWorld}},
      {"AssetService/SampleClip", {"watch", kAnyWorld, clip}},

      {"ClipService/CreateClip", {"admin", kEveryWorld, "asset: 'arm' clip: 'new'"}},
      {"ClipService/CopyClip", {"admin", kEveryWorld, clip + " to_clip: 'copy'"}},
      {"ClipService/DeleteClip", {"admin", kEveryWorld, clip}},
      {"ClipService/EditClip", {"admin", kEveryWorld, clip}},
      {"ClipService/LoadClip", {"admin", kEveryWorld, clip}},
      {"ClipService/SaveClip", {"admin", kEveryWorld, clip}},
      {"ClipService/ValidateClip", {"admin", kEveryWorld}},
      {"ClipService/GetClip", {"watch", kAnyWorld, clip}},
      {"ClipService/FindTrack", {"watch", kAnyWorld, clip}},
      {"ClipService/ListKeys", {"watch", kAnyWorld, clip}},
      {"ClipService/ListEvents", {"watch", kAnyWorld, clip}},
      {"ClipService/ListMarkers", {"watch", kAnyWorld, clip}},
      {"ClipService/SampleTrack", {"watch", kAnyWorld, clip}},
      {"ClipService/SampleRoot", {"watch", kAnyWorld, clip}},
      {"ClipService/GetRootDelta", {"watch", kAnyWorld, clip}},
      {"ClipService/HashPath", {"watch", kAnyWorld}},
      {"ClipService/ResolveHash", {"watch", kAnyWorld, "asset: 'arm'"}},
      {"ClipService/ReadProperty", {"watch", kItsWorld, actor}},
  };
  return rules;
}

// Every message or string with that number, in the bytes of a message.
std::vector<std::string> Fields(const std::string& bytes, int number) {
  pb::UnknownFieldSet all;
  EXPECT_TRUE(all.ParseFromString(bytes));
  std::vector<std::string> found;
  for (int i = 0; i < all.field_count(); ++i) {
    if (all.field(i).number() == number) found.push_back(all.field(i).length_delimited());
  }
  return found;
}

std::string RequestOf(const std::string& method) {
  const std::string& text = Rules().at(method).request;
  if (text.empty()) return "";
  std::string name = "posed.v1." + method;
  std::ranges::replace(name, '/', '.');
  const pb::Descriptor* type =
      pb::DescriptorPool::generated_pool()->FindMethodByName(name)->input_type();
  const std::unique_ptr<pb::Message> request(
      pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
  EXPECT_TRUE(pb::TextFormat::ParseFromString(text, request.get())) << method;
  return request->SerializeAsString();
}

// By what is wrong with them. But for that, each is the token of an admin of every world.
std::map<std::string, std::string> BadTokens() {
  const std::string none = SignedByHand(Grant().Json(), kKey, R"({"alg":"none"})");
  const std::string admin = Grant().Token();
  const std::string watch = Grant{.role = "watch"}.Token();
  return {
      {"missing", ""},
      {"expired", Grant{.seconds = -1}.Token()},
      {"of an unknown key", Grant().Token("a key that this daemon has never seen")},
      {"with alg none", none.substr(0, none.rfind('.') + 1)},
      {"with other claims", admin.substr(0, admin.rfind('.')) + watch.substr(watch.rfind('.'))}};
}

std::vector<Grant> GrantsTooSmall(const Rule& rule) {
  std::vector<Grant> grants;
  if (rule.role != "watch") grants.push_back({.role = "watch"});
  if (rule.role == "admin") grants.push_back({.role = "control"});
  if (rule.needs >= kItsWorld) grants.push_back({.worlds = R"("other", "ww*", "W")"});
  if (rule.needs == kEveryWorld) grants.push_back({.worlds = R"("w*")"});
  if (rule.needs >= kAllOfItsWorld) {
    grants.push_back({.role = "control", .more = R"(,"see":[1,2,3])"});
    grants.push_back({.role = "control", .more = R"(,"drive":[1,2,3])"});
  }
  return grants;
}

class EveryCall : public GuardedTest, public ::testing::WithParamInterface<bool> {
 protected:
  EveryCall() {
    Must(admin_.CreateWorld(Text("name: 'w3' stepped: true")));
    Must(admin_.CreateAsset(Text("name: 'spare' skeleton { name: 's' joints { name: 'root' } }")));
  }

  // The bridge carries only posed.v1.
  static bool Carried(const std::string& method) {
    return !GetParam() || !method.starts_with("grpc.");
  }

  client::Result<std::string> Try(const std::string& method, const std::string& token) const {
    const std::string path = method.starts_with("grpc.") ? "/" + method : method;
    if (!GetParam()) return RawCall(channel_, path, token).Ask(RequestOf(method));
    return SignedSocket(http_, Authorization(token)).Ask(path, RequestOf(method));
  }

  std::string State() const {
    return Must(admin_.ListWorlds()).DebugString() + Must(admin_.ListAssets()).DebugString();
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryCall, ::testing::Bool(),
                         [](const auto& way) { return way.param ? "OverTheBridge" : "Directly"; });

TEST_P(EveryCall, IsRefusedWithoutTheRightTokenAndChangesNothing) {
  const std::string before = State();
  for (const auto& [method, rule] : Rules()) {
    if (rule.needs == kNothing || !Carried(method)) continue;
    for (const auto& [fault, token] : BadTokens()) {
      EXPECT_TRUE(Fails(Try(method, token), Code::kUnauthenticated, "token"))
          << method << ", " << fault;
    }
    for (const Grant& grant : GrantsTooSmall(rule)) {
      EXPECT_TRUE(Fails(Try(method, grant.Token()), Code::kPermissionDenied, "token"))
          << method << ", " << grant.Json();
    }
  }
  EXPECT_EQ(State(), before);
  EXPECT_THAT(daemon_.process().err(), Not(::testing::AnyOf(HasSubstr("eyJ"), HasSubstr(kKey))));
}

TEST_P(EveryCall, ReachesItsHandlerWithTheLeastTokenThatWillDo) {
  const std::set<Code> of_handlers = {Code::kInvalidArgument, Code::kNotFound,
                                      Code::kFailedPrecondition, Code::kDataLoss};
  for (const auto& [method, rule] : Rules()) {
    if (!Carried(method)) continue;
    const char* worlds = rule.needs == kEveryWorld ? R"("*")"
                         : rule.needs == kAnyWorld ? ""
                                                   : R"("w*")";
    const auto answer = Try(method, rule.needs == kNothing ? "" : Grant{rule.role, worlds}.Token());
    EXPECT_TRUE(answer || of_handlers.contains(answer.error().code))
        << method << ": " << answer.error().message;
  }
  const std::string after = State();
  EXPECT_THAT(after, ::testing::AllOf(HasSubstr("\"w2\""), Not(HasSubstr("\"w3\"")),
                                      HasSubstr("\"new\""), Not(HasSubstr("\"spare\""))));
}

using Methods = GuardedTest;

TEST_F(Methods, AreAllInTheTable) {
  // The numbers are those of reflection.proto.
  const auto ask = [&](char request, const std::string& text, int response) {
    const std::string bytes =
        std::string{static_cast<char>(request << 3 | 2), static_cast<char>(text.size())} + text;
    return Fields(
        Fields(Must(RawCall(channel_, kReflection, Grant().Token()).Ask(bytes)), response).at(0),
        1);
  };
  // gRPC keeps no descriptor of its health service.
  std::set<std::string> served = {"grpc.health.v1.Health/Check", "grpc.health.v1.Health/Watch"};
  for (const std::string& entry : ask(7, "*", 6)) {
    const std::string name = Fields(entry, 1).at(0);
    if (name == "grpc.health.v1.Health") continue;
    pb::FileDescriptorProto file;
    ASSERT_TRUE(file.ParseFromString(ask(4, name, 4).at(0)));
    for (const pb::ServiceDescriptorProto& service : file.service()) {
      const std::string lead = file.package() == "posed.v1" ? "" : file.package() + ".";
      for (const auto& method : service.method())
        served.insert(lead + service.name() + "/" + method.name());
    }
  }
  for (const std::string& method : served) EXPECT_TRUE(Rules().contains(method)) << method;
  for (const auto& [method, rule] : Rules()) EXPECT_TRUE(served.contains(method)) << method;
}

// Clients try a newer reflection service first, and fall back only on this code.
TEST_F(Methods, ThatDoNotExistAreUnimplemented) {
  EXPECT_TRUE(
      Fails(RawCall(channel_, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo").Ask(""),
            Code::kUnimplemented));
}

class Routes : public GuardedTest {
 protected:
  HttpReply Request(const std::string& route, const std::string& headers) const {
    if (route == "GET /rpc") return SignedSocket(http_, headers).handshake();
    const Line line(http_);
    line.Send(route + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n");
    return line.ReceiveReply(!route.starts_with("HEAD"));
  }
};

TEST_F(Routes, AllNeedATokenButTheProbes) {
  struct Route {
    std::string request;
    Needs needs;
    int status = 200;
  };
  const std::vector<Route> routes = {{"GET /", kAnyWorld},
                                     {"HEAD /", kAnyWorld},
                                     {"GET /index.html", kAnyWorld},
                                     {"GET /viewer.js", kAnyWorld},
                                     {"GET /absent", kAnyWorld, 404},
                                     {"GET /rpc", kAnyWorld, 101},
                                     {"GET /session", kAnyWorld},
                                     {"POST /session", kAnyWorld},
                                     {"GET /metrics", kEveryWorld},
                                     {"GET /readyz", kNothing},
                                     {"GET /livez", kNothing}};
  for (const auto& [request, needs, status] : routes) {
    SCOPED_TRACE(request);
    for (const auto& [fault, token] : BadTokens()) {
      for (const std::string& header :
           {Authorization(token), "Cookie: posed_token=" + token + "\r\n"}) {
        const HttpReply reply = Request(request, header);
        EXPECT_EQ(reply.status, needs == kNothing ? status : 401) << fault;
        EXPECT_EQ(reply.headers.contains("WWW-Authenticate"), needs != kNothing);
        EXPECT_FALSE(reply.headers.contains("Set-Cookie"));
        EXPECT_THAT(reply.body, Not(::testing::AnyOf("the page", "the script", HasSubstr("eyJ"))));
      }
    }
    for (const Grant& lesser :
         {Grant{.role = "watch", .more = R"(,"see":[1])"}, Grant{"admin", R"("other")"}}) {
      EXPECT_EQ(Request(request, Authorization(lesser.Token())).status,
                needs == kEveryWorld ? 403 : status);
    }
    EXPECT_EQ(Request(request, Authorization(Grant{"watch"}.Token())).status, status);
  }
}

TEST_F(Routes, TakeATokenFromTheirCookieOrASubprotocolButNeverTheQuery) {
  const std::string token = Grant{"watch"}.Token();
  EXPECT_EQ(Request("POST /session", Authorization(token)).headers["Set-Cookie"],
            "posed_token=" + token + "; Path=/; HttpOnly; SameSite=Strict");
  const std::string cookies = "Cookie: theme=dark; posed_token=" + token + "; more=1\r\n";
  EXPECT_EQ(Request("GET /", cookies).body, "the page");
  EXPECT_TRUE(SignedSocket(http_, cookies).Ask("WorldService/ListWorlds", ""));
  EXPECT_EQ(Request("GET /rpc", cookies + "Origin: http://other.example\r\n").status, 403);

  const SignedSocket socket(http_, "", "posed.v1, posed.token." + token);
  EXPECT_EQ(socket.handshake().headers.at("Sec-WebSocket-Protocol"), "posed.v1");
  EXPECT_TRUE(socket.Ask("WorldService/ListWorlds", ""));
  EXPECT_EQ(Request("GET /?token=" + token + "&access_token=" + token, "").status, 401);
}

TEST_F(Routes, KeepATokensTextOutOfTheSignInPagesMarkup) {
  const HttpReply reply = Request("GET /", Authorization(Grant{.more = R"(,"<img>":1)"}.Token()));
  EXPECT_THAT(reply.body, ::testing::AllOf(HasSubstr("&lt;img>"), Not(HasSubstr("<img"))));
}

TEST_F(Routes, SayWhenATokenIsTooLongForACookieThoughGrpcTakesIt) {
  std::string ids = "1";
  for (int id = 1000; id < 2100; ++id) ids += fmt::format(",{}", id);
  const Grant large{.role = "watch", .more = R"(,"see":[)" + ids + "]"};
  EXPECT_THAT(Request("POST /session", Authorization(large.Token())).body,
              HasSubstr("in a browser"));
  EXPECT_TRUE(As(large).GetActor(Text("world: 'w' actor: 1")));
}

}  // namespace
}  // namespace posed::test
