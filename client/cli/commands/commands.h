// Each of these is defined in a file of its own, beside the code that its commands run.

#pragma once

#include "client/cli/command_line.h"

namespace posed::cli {

void AddFileCommands(Command program);    // inspect, sample
void AddAssetCommands(Command program);   // upload, asset
void AddClipCommands(Command program);    // clip
void AddWorldCommands(Command program);   // world
void AddDaemonCommands(Command program);  // daemon
void AddDriveCommands(Command program);   // spawn, play, set-field and the like
void AddStackCommands(Command program);   // set-parameter, trigger, one-shot and the like, do
void AddMatchCommands(Command program);   // match
void AddApplyCommand(Command program);
void AddActorCommands(Command program);  // actor, explain, pose
void AddGraphCommand(Command program);
void AddRecordingCommands(Command program);  // verify, take
void AddShotCommand(Command program);
void AddConvertCommand(Command program);
void AddMeshCommand(Command program);
void AddWatchCommand(Command program);
void AddCourseCommand(Command program);
void AddLoadCommand(Command program);
void AddRunCommand(Command program);
void AddTokenCommand(Command program);

}  // namespace posed::cli
