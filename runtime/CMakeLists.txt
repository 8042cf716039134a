find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

vgpu_room(runtime codegen)
target_link_libraries(vgpu_runtime PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog Threads::Threads)
