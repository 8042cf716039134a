find_package(nlohmann_json REQUIRED)

vgpu_test_program(cache vgpu_runtime nlohmann_json::nlohmann_json)
vgpu_test(cache COMMAND test_cache)
