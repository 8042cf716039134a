vgpu_room(codegen ir)
