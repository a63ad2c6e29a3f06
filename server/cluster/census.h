// Keeps etcd's list of stored worlds in step with the data folder, which is the truth: etcd may be
// new, have lost its data, or be back from a backup.

#pragma once

#include "engine/record/data_folder.h"
#include "server/cluster/roster.h"

namespace posed {

// Enters each world that the roll lacks, and then vouches for the roll. `folder` may be null.
Status TakeCensus(Etcd& etcd, Roster& roster, const record::DataFolder* folder);

}  // namespace posed
