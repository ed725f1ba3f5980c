sources:
  debian: Debian's llama.cpp 1:0.7.0 and ggml 0.27.0, with the code objects in libggml-hip.so
  build: https://github.com/ggml-org/llama.cpp at 00fd518, docs/build.md
  commit: The commit of llama.cpp's tag b9240, as Homebrew's formula pins it
  polaris: https://github.com/Schaka/rocm-gfx803 at be08bb3, llama-cpp-gfx803
  diffusion: https://github.com/leejet/stable-diffusion.cpp at 97d2990, docs/build.md and CMakeLists.txt
  ollama: https://github.com/ollama/ollama at fb30760 and its tags, docs/gpu.mdx, docs/linux.mdx and CMakePresets.json
  sums: https://github.com/ollama/ollama at 01008ba, .github/workflows/release.yaml, which publishes sha256sum.txt

workloads:
  llama.cpp:
    summary: llama.cpp, on HIP or Vulkan
    aliases: [llama, llama-cpp, llamacpp]
    example: llama-bench --list-devices
    prefers: &vulkan-first {gfx803: vulkan, gfx902: vulkan, gfx90c: vulkan}
    variants:
      debian-hip:
        backend: hip
        checked: installed
        releases: [forky]
        targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
        packages: [llama.cpp, llama.cpp-tools-extra, libggml0-backend-hip]
        check_without_gpu: {run: sh -s hip llama-bench, input: ggml.sh}
        check_with_gpu: &llama-hip {run: "llama-bench --list-devices | grep 'ROCm0: '"}
      source-hip:
        backend: hip
        checked: stand-in
        versions: &hip-6-1 {since: "6.1"}
        usecase: math
        # Without OpenSSL it could not download a model.
        packages: [git, cmake, make, g++, libssl-dev]
        install:
          source: &llama
            url: https://github.com/ggml-org/llama.cpp.git
            commit: 57cb35c8867fce383140d9b34a811920daed8c46
            # The server's web page would be downloaded during the build, at whatever version is the latest.
            cmake: [-DGGML_HIP=ON, "-DGPU_TARGETS={targets}", -DLLAMA_BUILD_TESTS=OFF, -DGGML_NATIVE=OFF,
              -DLLAMA_BUILD_UI=OFF, -DLLAMA_USE_PREBUILT_UI=OFF]
        check_without_gpu: {run: sh -s hip llama-bench, input: ggml.sh}
        check_with_gpu: *llama-hip
      debian-vulkan:
        backend: vulkan
        checked: installed
        rocm: independent
        systems: [forky]
        packages: [llama.cpp, llama.cpp-tools-extra, libggml0-backend-vulkan, mesa-vulkan-drivers]
        size: {download_mb: 77, disk_mb: 404}
        check_without_gpu: &vulkan-built {run: sh -s vulkan llama-bench, input: ggml.sh}
        check_with_gpu: &llama-vulkan {run: "llama-bench --list-devices | grep 'Vulkan0: '"}
      source-vulkan:
        backend: vulkan
        checked: stand-in
        rocm: independent
        # ggml uses VK_EXT_layer_settings, which the Vulkan headers of Debian 12 and Ubuntu 22.04 lack.
        systems: &recent-vulkan [trixie, forky, noble, resolute]
        packages: [git, cmake, make, g++, libssl-dev, libvulkan-dev, glslc, spirv-headers, mesa-vulkan-drivers]
        install:
          source:
            <<: *llama
            cmake: [-DGGML_VULKAN=ON, -DLLAMA_BUILD_TESTS=OFF, -DGGML_NATIVE=OFF, -DLLAMA_BUILD_UI=OFF,
              -DLLAMA_USE_PREBUILT_UI=OFF]
        check_without_gpu: *vulkan-built
        check_with_gpu: *llama-vulkan
    sources: [debian, build, commit, polaris]

  stable-diffusion.cpp:
    summary: stable-diffusion.cpp of 2026-08-19, on HIP or Vulkan
    aliases: [sd.cpp, stable-diffusion]
    example: sd-cli --list-devices
    prefers: *vulkan-first
    variants:
      source-hip:
        backend: hip
        checked: stand-in
        versions: *hip-6-1
        usecase: math
        packages: [git, cmake, make, g++]
        install:
          source: &diffusion
            url: https://github.com/leejet/stable-diffusion.cpp.git
            commit: 97d2990807fe6d558e395f8764198d7c7e7b411c
            submodules: [ggml]
            cmake: [-DSD_HIPBLAS=ON, "-DGPU_TARGETS={targets}", "-DAMDGPU_TARGETS={targets}", -DGGML_NATIVE=OFF,
              -DCMAKE_POSITION_INDEPENDENT_CODE=ON, -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON, -DSD_SERVER_BUILD_FRONTEND=OFF]
        check_without_gpu: {run: sh -s hip sd-cli, input: ggml.sh}
        check_with_gpu: {run: sd-cli --list-devices | grep ROCm0}
      source-vulkan:
        backend: vulkan
        checked: stand-in
        rocm: independent
        systems: *recent-vulkan
        packages: [git, cmake, make, g++, libvulkan-dev, glslc, spirv-headers, mesa-vulkan-drivers]
        install:
          source: {<<: *diffusion, cmake: [-DSD_VULKAN=ON, -DGGML_NATIVE=OFF, -DSD_SERVER_BUILD_FRONTEND=OFF]}
        check_without_gpu: {run: sh -s vulkan sd-cli, input: ggml.sh}
        check_with_gpu: {run: sd-cli --list-devices | grep Vulkan0}
    sources: [diffusion]

  # Ollama loads the ROCm in its own archive, whatever the environment holds. Each card gets the last with its code.
  ollama:
    summary: Ollama, with its own ROCm
    example: ollama serve
    variants:
      "0.31.2": &ollama
        backend: hip
        checked: documented
        rocm: independent
        targets: [gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1102, gfx1150, gfx1151, gfx1200, gfx1201]
        packages: [zstd]
        install:
          archives:
            - &ollama-program
              url: https://github.com/ollama/ollama/releases/download/v0.31.2/ollama-linux-amd64.tar.zst
              checksums: https://github.com/ollama/ollama/releases/download/v0.31.2/sha256sum.txt
            - url: https://github.com/ollama/ollama/releases/download/v0.31.2/ollama-linux-amd64-rocm.tar.zst
              checksums: https://github.com/ollama/ollama/releases/download/v0.31.2/sha256sum.txt
        check_without_gpu: {run: "sh -s built {home} $GPU_TARGETS", input: ollama.sh}
        check_with_gpu: {run: sh -s finds rocm, input: ollama.sh}
      "0.31.1":
        <<: *ollama
        targets: [gfx1010, gfx1012, gfx1103]
        note: 0.31.1 is the last Ollama with code for this card
        install:
          archives:
            - url: https://github.com/ollama/ollama/releases/download/v0.31.1/ollama-linux-amd64.tar.zst
              checksums: https://github.com/ollama/ollama/releases/download/v0.31.1/sha256sum.txt
            - url: https://github.com/ollama/ollama/releases/download/v0.31.1/ollama-linux-amd64-rocm.tar.zst
              checksums: https://github.com/ollama/ollama/releases/download/v0.31.1/sha256sum.txt
      "0.12.3":
        <<: *ollama
        checked: stand-in
        targets: [gfx900, gfx906]
        packages: []
        note: 0.12.3 is the last Ollama with code for this card, and cannot load newer kinds of model
        install:
          archives:
            - url: https://github.com/ollama/ollama/releases/download/v0.12.3/ollama-linux-amd64.tgz
              checksums: https://github.com/ollama/ollama/releases/download/v0.12.3/sha256sum.txt
            - url: https://github.com/ollama/ollama/releases/download/v0.12.3/ollama-linux-amd64-rocm.tgz
              checksums: https://github.com/ollama/ollama/releases/download/v0.12.3/sha256sum.txt
      vulkan:
        backend: vulkan
        checked: stand-in
        rocm: independent
        packages: [zstd, libvulkan1, mesa-vulkan-drivers]
        install: {archives: [*ollama-program]}
        check_without_gpu: {run: "sh -s built {home}", input: ollama.sh}
        check_with_gpu: {run: sh -s finds vulkan, input: ollama.sh}
    sources: [ollama, sums]
