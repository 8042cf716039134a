vgpu_test_program(cpu vgpu_backend_cpu)
vgpu_test(cpu COMMAND test_cpu)

# The cpu_jit set-up relies on the warning's words.
vgpu_test(cpu.warning COMMAND test_cpu "--test-case=a compiler that is missing*")
set_tests_properties(cpu.warning PROPERTIES PASS_REGULAR_EXPRESSION "${vgpu_fallback_warning}")
set_property(TEST cpu.warning APPEND PROPERTY ENVIRONMENT VGPU_LOG=warn)
