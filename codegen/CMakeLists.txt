vgpu_layer(codegen ir)
