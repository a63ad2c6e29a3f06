#include "client/cli/command_line.h"
#include "client/cli/commands/commands.h"

int main(int argc, char** argv) {
  return posed::cli::RunCommandLine(argc, argv, [](posed::cli::Command program) {
    AddFileCommands(program);
    AddRecordingCommands(program);
    AddConvertCommand(program);
    AddMeshCommand(program);
    AddAssetCommands(program);
    AddClipCommands(program);
    AddWorldCommands(program);
    AddDriveCommands(program);
    AddStackCommands(program);
    AddMatchCommands(program);
    AddApplyCommand(program);
    AddActorCommands(program);
    AddShotCommand(program);
    AddGraphCommand(program);
    AddWatchCommand(program);
    AddCourseCommand(program);
    AddLoadCommand(program);
    AddRunCommand(program);
    AddDaemonCommands(program);
    AddTokenCommand(program);
  });
}
