posed_library(format
  SOURCES bvh.cc bvh_scanner.cc detect.cc encoding.cc file_set.cc glb.cc gltf.cc gltf_accessor.cc
          gltf_animation.cc gltf_buffers.cc gltf_document.cc gltf_skeleton.cc import.cc json.cc
          character.cc character_clips.cc character_components.cc character_files.cc
          character_maps.cc character_plan.cc character_rig.cc character_settings.cc folder.cc
          glob.cc character_graph.cc character_graph_body.cc character_graph_machines.cc
          character_graph_matching.cc character_graph_values.cc character_rest.cc labels.cc
          meshopt.cc repair.cc uri.cc warnings.cc yaml.cc yaml_tree.cc rekey.cc tml_asset.cc
          tml_reader.cc tml_syntax.cc tml_writer.cc bvh_writer.cc export.cc gltf_extras.cc
          gltf_pointer.cc gltf_stand_in.cc gltf_writer.cc gltf_mesh.cc gltf_primitive.cc
          mesh_import.cc obj_writer.cc
  PUBLIC posed::asset
  PRIVATE meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::yaml)
