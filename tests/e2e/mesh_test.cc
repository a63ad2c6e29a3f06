// GetMesh, read as a browser reads it.

#include <array>

#include "engine/format/mesh_import.h"
#include "engine/pose/skinning.h"
#include "tests/e2e/web_client.h"
#include "tests/support/corpus.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Meshes = std::vector<v1::GetMeshResponse>;

// Each mesh's messages, joined into one.
client::Result<Meshes> FetchMeshes(Daemon& daemon, const std::string& name,
                                   const std::string& version = "") {
  const auto pieces = WebSocket(HttpPort(daemon))
                          .Call<v1::GetMeshResponse>(
                              "AssetService/GetMesh",
                              As<v1::GetMeshRequest>("asset: '$' version: '$'", name, version));
  if (!pieces) return pieces;
  Meshes meshes;
  for (const v1::GetMeshResponse& piece : *pieces) {
    EXPECT_LT(piece.ByteSizeLong(), 1'000'000);
    if (piece.has_mesh()) meshes.emplace_back();
    meshes.at(meshes.size() - 1).MergeFrom(piece);
  }
  return meshes;
}

std::string Bytes(const Meshes& meshes) {
  std::string bytes;
  for (const v1::GetMeshResponse& mesh : meshes) bytes += mesh.SerializeAsString();
  return bytes;
}

template <typename T>
std::span<const std::byte> BytesOf(const google::protobuf::RepeatedField<T>& numbers) {
  return std::as_bytes(std::span<const T>(numbers.data(), numbers.size()));
}

// One triangle, twice: as "cloth", in red, on five of a skin's six joints; and as "hat", a metre
// above the first joint. `tip` is the x of its second corner.
FileSet PuppetFiles(float tip = 1, int material = 0) {
  std::vector<float> numbers = {0, 0, 0, tip, 0, 0, 0, 1, 0};
  for (const std::array<float, 4> set :
       {std::array{0.1F, 0.2F, 0.15F, 0.25F}, std::array{0.3F, 0.0F, 0.0F, 0.0F}}) {
    for (int vertex = 0; vertex < 3; ++vertex)
      numbers.insert(numbers.end(), set.begin(), set.end());
  }
  std::string buffer(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size());
  buffer += std::string("\1\2\3\4\1\2\3\4\1\2\3\4\5\0\0\0\5\0\0\0\5\0\0\0", 24);
  const std::string document = R"({
    "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 6]}],
    "nodes": [{"name": "j0", "children": [1, 2, 3, 4, 5, 7]}, {"name": "j1"}, {"name": "j2"},
              {"name": "j3"}, {"name": "j4"}, {"name": "j5"},
              {"name": "cloth", "mesh": 0, "skin": 0},
              {"name": "hat", "mesh": 1, "translation": [0, 1, 0]}],
    "skins": [{"joints": [0, 1, 2, 3, 4, 5]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}}],
    "buffers": [{"uri": "puppet.bin", "byteLength": 156}],
    "bufferViews": [{"buffer": 0, "byteLength": 156}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "byteOffset": 0, "count": 3, "type": "VEC3"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 36, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 84, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "componentType": 5121, "byteOffset": 132, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "componentType": 5121, "byteOffset": 144, "count": 3, "type": "VEC4"}],
    "meshes": [
      {"primitives": [{"material": )" +
                               std::to_string(material) + R"(, "attributes":
        {"POSITION": 0, "WEIGHTS_0": 1, "WEIGHTS_1": 2, "JOINTS_0": 3, "JOINTS_1": 4}}]},
      {"primitives": [{"attributes": {"POSITION": 0}}]}]})";
  return {"puppet.gltf", {{"puppet.gltf", document}, {"puppet.bin", buffer}}};
}

Affine MatrixAt(const google::protobuf::RepeatedField<float>& numbers, int index) {
  const auto column = [&](int i) {
    const int at = 12 * index + 3 * i;
    return Vec3(numbers.at(at), numbers.at(at + 1), numbers.at(at + 2));
  };
  return {column(0), column(1), column(2), column(3)};
}

// By the formula in the proto file.
Vec3 SkinVertex(const v1::GetMeshResponse& mesh, int vertex, std::span<const Affine> model) {
  const Vec3 position(mesh.positions().at(3 * vertex), mesh.positions().at(3 * vertex + 1),
                      mesh.positions().at(3 * vertex + 2));
  const auto moved = [&](uint32_t place) {
    const int joint = mesh.mesh().joints().at(static_cast<int>(place));
    const Vec3 bound =
        TransformPoint(MatrixAt(mesh.mesh().inverse_binds(), static_cast<int>(place)), position);
    return joint < 0 ? bound : TransformPoint(model[joint], bound);
  };
  if (mesh.mesh().rigid()) return moved(0);
  Vec3 sum(0);
  for (int i = 4 * vertex; i < 4 * vertex + 4; ++i) {
    sum += mesh.weights().at(i) * moved(mesh.influences().at(i));
  }
  return sum;
}

v1::PutClipRequest WaveClip(const std::string& name) {
  return Text(R"(asset: 'puppet' clip: '$' tracks {
    joint: 'j1' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0, 1, 0, 0] })",
              name);
}

class GetMesh : public DaemonTest {
 protected:
  GetMesh() : DaemonTest(WithHttp()) {}

  Meshes Fetch(const std::string& version = "") {
    return Must(FetchMeshes(daemon_, "puppet", version));
  }
};

TEST_F(GetMesh, GivesASkinsFourHeaviestJointsAndARigidMeshsOne) {
  EXPECT_THAT(Must(Upload("puppet", PuppetFiles(), "scale: 2")).warnings(), IsEmpty());
  const v1::Skeleton skeleton = Must(client_.GetAsset(Text("name: 'puppet'"))).skeleton();
  const Meshes meshes = Fetch();
  ASSERT_EQ(meshes.size(), 2);

  const v1::GetMeshResponse& cloth = meshes[0];
  EXPECT_EQ(cloth.mesh().name(), "cloth");
  EXPECT_THAT(cloth.mesh().color(), ElementsAre(1, 0, 0, 0.5));
  EXPECT_THAT(cloth.positions(), ElementsAre(0, 0, 0, 2, 0, 0, 0, 2, 0));
  EXPECT_THAT(cloth.triangles(), ElementsAre(0, 1, 2));
  ASSERT_EQ(cloth.influences_size(), 12);
  std::vector<std::string> names;
  for (int i = 8; i < 12; ++i) {
    names.push_back(
        skeleton.joints(cloth.mesh().joints(static_cast<int>(cloth.influences(i)))).name());
  }
  EXPECT_THAT(names, ElementsAre("j5", "j4", "j2", "j3"));
  EXPECT_THAT(OfJoint(cloth.weights(), 2, 4),
              Numbers({0.3 / 0.9, 0.25 / 0.9, 0.2 / 0.9, 0.15 / 0.9}));

  const v1::GetMeshResponse& hat = meshes[1];
  EXPECT_TRUE(hat.mesh().rigid());
  EXPECT_THAT(hat.mesh().color(), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(hat.weights(), IsEmpty());
  EXPECT_EQ(hat.mesh().joints_size(), 1);
}

TEST_F(GetMesh, IsEmptyWithNoMeshesAndFailsWithNoAsset) {
  EXPECT_TRUE(Fails(FetchMeshes(daemon_, "puppet"), Code::kNotFound, "'puppet'"));
  Must(Upload("puppet", LegFiles()));
  EXPECT_THAT(Fetch(), IsEmpty());
  EXPECT_TRUE(
      Fails(FetchMeshes(daemon_, "puppet", "0123456789abcdef"), Code::kNotFound, "version"));
}

TEST_F(GetMesh, AMeshOrMaterialThatCannotBeReadIsAWarning) {
  EXPECT_THAT(Must(Upload("puppet", PuppetFiles(1, /*material=*/3))).warnings(),
              Contains(AllOf(HasSubstr("material"), HasSubstr("white"))));
  EXPECT_THAT(Fetch().at(0).mesh().color(), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(Must(Upload("puppet", PuppetFiles(NAN))).warnings(),
              Contains(AllOf(HasSubstr("puppet.gltf"), HasSubstr("meshes are left out"))));
  EXPECT_THAT(Fetch(), IsEmpty());
}

TEST_F(GetMesh, MeshesAreNoPartOfAVersion) {
  const std::string version = Must(Upload("puppet", PuppetFiles(1))).asset().version();
  CreateWorld();
  SpawnCrowd(1, "puppet");
  EXPECT_EQ(Must(Upload("puppet", PuppetFiles(5))).asset().version(), version);
  EXPECT_EQ(Fetch(version).at(0).positions(3), 5);
}

TEST_F(GetMesh, MeshesOutliveEditsAndStayWithAnOldVersionThatIsInUse) {
  Must(Upload("puppet", PuppetFiles()));
  const std::string meshes = Bytes(Fetch());
  Must(client_.PutClip(WaveClip("wave")));
  const std::string version =
      Must(client_.PutGraph(Text("asset: 'puppet' document: 'parameters: {}'"))).asset().version();
  EXPECT_EQ(Bytes(Fetch()), meshes);
  CreateWorld();
  SpawnCrowd(1, "puppet");
  Must(Upload("puppet", LegFiles()));
  EXPECT_THAT(Fetch(), IsEmpty());
  EXPECT_EQ(Bytes(Fetch(version)), meshes);
}

TEST(StoredMeshes, ComeBackAfterEditsAndRestartsUntilTheAssetIsReplaced) {
  const ScratchFolder sources;
  for (const auto& [path, bytes] : PuppetFiles().files) sources.Write("model/" + path, bytes);
  sources.Write("puppet.yaml", "skeleton: model/puppet.gltf");
  const ScratchFolder data;
  const std::vector<std::string> arguments = WithHttp({"--data-dir", data.path()});
  std::string meshes;
  {
    Daemon daemon(WithHttp({"--data-dir", data.path(), "--assets", sources.path()}));
    meshes = Bytes(Must(FetchMeshes(daemon, "puppet")));
    ASSERT_FALSE(meshes.empty());
    // Enough that the file is appended to, and then written anew.
    for (int i = 0; i < 20; ++i) {
      Must(client::Client(daemon.address()).PutClip(WaveClip(std::to_string(i))));
    }
  }
  EXPECT_EQ(Posectl({"verify", data.path()}).code, 0);
  for (int restart = 0; restart < 2; ++restart) {
    Daemon daemon(arguments);
    EXPECT_EQ(Bytes(Must(FetchMeshes(daemon, "puppet"))), meshes);
    const client::Client client(daemon.address());
    Must(client.PutClip(WaveClip("wave")));
    if (restart == 0) continue;
    Must(client.CreateAsset(Text("name: 'puppet' skeleton { joints { name: 'root' } }")));
  }
  Daemon daemon(arguments);
  EXPECT_THAT(Must(FetchMeshes(daemon, "puppet")), IsEmpty());
}

TEST_F(GetMesh, SkinningWhatIsServedAgreesWithTheEngineOnRealCharacters) {
  POSED_NEEDS_CORPUS();
  for (const std::string_view file : {kQuaternius, std::string_view("characters/kaykit/Knight.glb"),
                                      std::string_view("characters/RobotExpressive.glb"),
                                      std::string_view("gltf/khronos/Fox/Fox.gltf")}) {
    SCOPED_TRACE(file);
    const FileSet files = Must(ReadFileSet(CorpusPath(file)));
    const MeshedAsset asset = Must(ImportWithMeshes(files));
    const Skeleton& skeleton = *asset.source.skeleton;
    Must(Upload("puppet", files));
    const v1::Pose pose = Must(client_.SampleClip(Text("asset: 'puppet' clip: '$' time: 0.4",
                                                       asset.source.clips.back().name)))
                              .pose();
    std::vector<Affine> model(skeleton.joint_count());
    for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
      model[joint] = MatrixAt(pose.model(), joint);
    }

    const Meshes served = Fetch();
    ASSERT_EQ(served.size(), asset.meshes.size());
    ASSERT_FALSE(served.empty());
    for (size_t i = 0; i < served.size(); ++i) {
      const Mesh& mesh = *asset.meshes[i];
      ASSERT_EQ(served[i].mesh().vertex_count(), mesh.positions().size());
      ASSERT_EQ(served[i].mesh().triangle_count(), mesh.triangles().size());
      ASSERT_EQ(served[i].positions_size(), 3 * mesh.positions().size());
      EXPECT_TRUE(std::ranges::equal(BytesOf(served[i].normals()), std::as_bytes(mesh.normals())));
      EXPECT_TRUE(
          std::ranges::equal(BytesOf(served[i].triangles()), std::as_bytes(mesh.triangles())));
      std::vector<Vec3> want(mesh.positions().size());
      SkinMesh(mesh, model, std::vector<float>(skeleton.curve_count()), {want});
      for (int vertex = 0; vertex < std::ssize(want); ++vertex) {
        ASSERT_LT(glm::distance(SkinVertex(served[i], vertex, model), want[vertex]),
                  1e-5 * RigSize(model))
            << mesh.name() << ", vertex " << vertex;
      }
    }
  }
}

}  // namespace
}  // namespace posed::test
