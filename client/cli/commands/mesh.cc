// posectl mesh

#include <algorithm>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_arguments.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "client/cli/replace_file.h"
#include "engine/asset/animation.h"
#include "engine/core/text.h"
#include "engine/format/mesh_import.h"
#include "engine/format/obj_writer.h"
#include "engine/pose/evaluator.h"
#include "engine/pose/skinning.h"
#include "posed/client/pose.h"

namespace posed::cli {
namespace {

struct MeshOptions : ClipChoice {
  std::string file;
  std::string out;
  double scale = 1;
  std::optional<double> time;
  std::string world;
  std::optional<uint64_t> actor;
  bool force = false;
};

Result<MeshedAsset> Load(const MeshOptions& arguments) {
  Progress progress;
  progress.Show("Reading " + arguments.file);
  const FileSet set = POSED_TRY(ReadInputsFor(arguments.out, arguments.file));
  return ImportWithMeshes(set, {.scale = arguments.scale});
}

Pose RestPose(const Skeleton& skeleton) {
  Pose pose;
  pose.model.assign(skeleton.rest_model().begin(), skeleton.rest_model().end());
  for (const Curve& curve : skeleton.curves()) pose.curves.push_back(curve.rest);
  return pose;
}

Result<Pose> ClipPose(const SourceAsset& source, const MeshOptions& arguments) {
  const auto animation = POSED_TRY(BakeChosenClip(source, arguments));
  return ClipPoseAt(*source.skeleton, *animation, arguments.time.value_or(0));
}

Result<Pose> ActorPose(const Context& context, const Skeleton& skeleton,
                       const MeshOptions& arguments) {
  const client::Client client = Connect(context);
  const v1::GetPoseResponse reply =
      POSED_TRY(GetPose(client, arguments.world, *arguments.actor, v1::SPACE_MODEL));
  const std::shared_ptr<const Skeleton> theirs = POSED_TRY(GetSkeleton(client, reply.actor()));
  if (theirs->hash() != skeleton.hash()) {
    return Invalid(
        "{}: its skeleton ({}) differs from that of actor {}, of the asset {} ({}); give the file "
        "and the --scale that the asset was made from",
        Printable(arguments.file), Counted(skeleton.joint_count(), "joint"), *arguments.actor,
        Quoted(reply.actor().asset()), Counted(theirs->joint_count(), "joint"));
  }

  Pose pose;
  const auto narrow = [](const client::Vector& v) { return Vec3(v[0], v[1], v[2]); };
  for (int joint = 0; const auto m = client::JointMatrix(reply.pose(), v1::SPACE_MODEL, joint);
       ++joint) {
    pose.model.push_back({narrow(m->x), narrow(m->y), narrow(m->z), narrow(m->origin)});
  }
  pose.curves.assign(reply.pose().curves().begin(), reply.pose().curves().end());
  if (std::ssize(pose.model) != skeleton.joint_count() ||
      std::ssize(pose.curves) != skeleton.curve_count()) {
    return Invalid("the daemon sent a pose that does not fit the actor's skeleton");
  }
  return pose;
}

Result<Pose> ChoosePose(const Context& context, const SourceAsset& source,
                        const MeshOptions& arguments) {
  if (arguments.actor) return ActorPose(context, *source.skeleton, arguments);
  if (!arguments.clip && !arguments.clip_index) return RestPose(*source.skeleton);
  return Within(Printable(arguments.file), ClipPose(source, arguments));
}

Status AddPosed(const Mesh& mesh, const Pose& pose, ObjWriter& obj) {
  std::vector<Vec3> positions(mesh.positions().size());
  std::vector<Vec3> normals(mesh.normals().size());
  std::vector<Triangle> triangles(mesh.triangles().begin(), mesh.triangles().end());
  if (SkinMesh(mesh, pose.model, pose.curves, {positions, normals}) == Winding::kClockwise) {
    for (Triangle& triangle : triangles) std::swap(triangle[1], triangle[2]);
  }
  return obj.Add(mesh.name(), positions, normals, triangles);
}

Status WriteMesh(const Context& context, const MeshOptions& arguments) {
  const auto [source, meshes] = POSED_TRY(Load(arguments));
  if (!context.json || meshes.empty()) std::ranges::for_each(source.warnings, PrintWarning);
  if (meshes.empty()) {
    return NotFound("{}: it has no triangles; they come from glTF files",
                    Printable(arguments.file));
  }
  const Pose pose = POSED_TRY(ChoosePose(context, source, arguments));

  ObjWriter obj;
  Json names = Json::Array();
  size_t vertices = 0, triangles = 0;
  for (const std::shared_ptr<const Mesh>& mesh : meshes) {
    POSED_TRY(Within(Printable(arguments.file), AddPosed(*mesh, pose, obj)));
    names.Append(mesh->name());
    vertices += mesh->positions().size();
    triangles += mesh->triangles().size();
  }
  POSED_TRY(ReplaceFile(arguments.out, obj.text(), arguments.force));

  if (context.json) {
    Print(Json::Object({{"file", arguments.out},
                        {"bytes", obj.text().size()},
                        {"meshes", names},
                        {"vertices", vertices},
                        {"triangles", triangles},
                        {"warnings", Json::Array(source.warnings)}}));
    return {};
  }
  fmt::print("Wrote {}: {}, {}, {}\n", Printable(arguments.out), Counted(meshes.size(), "object"),
             Counted(triangles, "triangle"), Bytes(obj.text().size()));
  return {};
}

}  // namespace

void AddMeshCommand(Command program) {
  Command mesh = program.Subcommand("mesh", "Write a model's skinned mesh in one pose, as OBJ",
                                    "posectl mesh hero.glb rest.obj\n"
                                    "posectl mesh hero.glb stride.obj --clip Walk --time 0.5\n"
                                    "posectl mesh hero.yaml now.obj --world arena --actor 1");
  MeshOptions& arguments = mesh.Runs(WriteMesh);
  mesh.Required("FILE", Text(arguments.file), "A glTF, GLB or character file");
  mesh.Required("OUT", Text(arguments.out), "An .obj file to make or replace");
  mesh.Optional("--clip NAME", Text(arguments.clip), "Pose it by this clip (default: at rest)");
  mesh.Optional("--clip-index N", Whole(arguments.clip_index, 0, UINT32_MAX),
                "Or by this one, counting from 0 in file order");
  mesh.Optional("--time T", Number(arguments.time, -kMaxSeconds, kMaxSeconds),
                "Seconds into the clip (default: 0); outside it, its ends are held");
  mesh.Optional("--world WORLD", Name(arguments.world), "The world of --actor");
  mesh.Optional("--actor ID", ActorNumber(arguments.actor), "Pose it as this actor is now");
  mesh.Optional("--scale S", Scale(arguments.scale), "Multiply lengths: 0.01 for centimetres");
  mesh.Switch("--force", arguments.force, "Replace OUT even if it is read-only");

  mesh.Rule([&] { return Lowercase(arguments.out).ends_with(".obj"); }, "OUT must end in .obj");
  mesh.Rule([&] { return !!arguments.clip + !!arguments.clip_index + !!arguments.actor <= 1; },
            "give only one of --clip, --clip-index and --actor");
  mesh.Rule([&] { return !arguments.time || arguments.clip || arguments.clip_index; },
            "--time needs --clip or --clip-index");
  mesh.Rule([&] { return arguments.world.empty() != arguments.actor.has_value(); },
            "give --world and --actor together");
}

}  // namespace posed::cli
