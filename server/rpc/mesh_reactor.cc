#include "server/rpc/mesh_reactor.h"

#include <algorithm>

#include "server/rpc/services.h"

namespace posed {
namespace {

void WriteMeshInfo(const DrawnMesh& mesh, v1::MeshInfo& out) {
  out.set_name(ToUtf8(mesh.name));
  out.set_vertex_count(mesh.positions.size() / 3);
  out.set_triangle_count(mesh.triangles.size() / 3);
  out.mutable_joints()->Add(mesh.joints.begin(), mesh.joints.end());
  out.mutable_inverse_binds()->Add(mesh.inverse_binds.begin(), mesh.inverse_binds.end());
  out.set_rigid(mesh.weights.empty());
  out.mutable_color()->Add(mesh.color.begin(), mesh.color.end());
}

// Each message has the same stretch of every list.
class MeshReactor final : public grpc::ServerWriteReactor<v1::GetMeshResponse> {
 public:
  explicit MeshReactor(Result<std::shared_ptr<const Appearance>> appearance) {
    if (!appearance) {
      Finish(ToGrpc(Failure(appearance.error())));
      return;
    }
    appearance_ = *std::move(appearance);
    Send();
  }

  void OnWriteDone(bool written) override { written ? Send() : Finish(grpc::Status::CANCELLED); }
  void OnDone() override { delete this; }

 private:
  // Whole vertices and triangles. Five lists of them take under 500 KB, and a MeshInfo under 250.
  static constexpr size_t kNumbers = 24'000;

  void Send() {
    if (!appearance_ || mesh_ == appearance_->meshes.size()) return Finish(grpc::Status::OK);
    const DrawnMesh& mesh = appearance_->meshes[mesh_];
    response_.Clear();
    if (first_ == 0) WriteMeshInfo(mesh, *response_.mutable_mesh());
    Copy(mesh.positions, *response_.mutable_positions());
    Copy(mesh.normals, *response_.mutable_normals());
    Copy(mesh.influences, *response_.mutable_influences());
    Copy(mesh.weights, *response_.mutable_weights());
    Copy(mesh.triangles, *response_.mutable_triangles());
    first_ += kNumbers;
    if (first_ >= std::max({mesh.positions.size(), mesh.weights.size(), mesh.triangles.size()})) {
      first_ = 0;
      ++mesh_;
    }
    StartWrite(&response_);
  }

  template <typename T>
  void Copy(const std::vector<T>& all, google::protobuf::RepeatedField<T>& out) const {
    out.Add(all.data() + std::min(first_, all.size()),
            all.data() + std::min(first_ + kNumbers, all.size()));
  }

  std::shared_ptr<const Appearance> appearance_;
  size_t mesh_ = 0;
  size_t first_ = 0;  // Of the numbers that are next in each of its lists.
  v1::GetMeshResponse response_;
};

}  // namespace

grpc::ServerWriteReactor<v1::GetMeshResponse>* NewMeshReactor(
    Result<std::shared_ptr<const Appearance>> appearance) {
  return new MeshReactor(std::move(appearance));
}

}  // namespace posed
