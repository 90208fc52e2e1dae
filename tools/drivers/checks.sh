# `./run drivers`: starts Blender on each driver, and runs that driver's tests in tests/drivers.
# `run` sources this file. docs/platforms.md says what each check can and can't show.

system=$(dirname "$BLENDER") # its `env` runs a program among the packages of tools/get-blender
checks=$root/tests/drivers
# The slowest first, so that all cores end at about the same time.
all_checks=(swiftshader hostile validation ampere xe validation-viewport m1 rdna2 rdna3 hostile-viewport)

# build NAME: compile tools/drivers/NAME.c into a library in the scratch folder.
build() {
  "$system/env" gcc -shared -fPIC -O1 -Wall -Werror -I/usr/include/libdrm \
    "$root/tools/drivers/$1.c" -o "$scratch/$1.so"
}

# Mesa's shims stand in for the kernel, so a real driver loads and compiles. It executes nothing.
pretend_gpu() {
  local shim=noop_drm_shim.so
  variables+=(POSTFX_GPU="$1" GALLIUM_THREAD=0 MESA_SHADER_CACHE_DISABLE=true)
  case $1 in
    rdna2) variables+=(LD_PRELOAD="libamdgpu_$shim" AMDGPU_GPU_ID=navi21) ;;
    rdna3) variables+=(LD_PRELOAD="libamdgpu_$shim" AMDGPU_GPU_ID=navi33) ;;
    m1) variables+=(LD_PRELOAD="libasahi_$shim" ASAHI_MESA_DEBUG=precompile) ;;
    ampere) variables+=(LD_PRELOAD="libnouveau_$shim" NOUVEAU_CHIPSET=176 ZINK_DEBUG=shaderdb) ;;
    xe)
      build intel_shim
      variables+=(LD_PRELOAD="$scratch/intel_shim.so:libamdgpu_$shim" MESA_LOADER_DRIVER_OVERRIDE=iris)
      ;;
  esac
}

use_swiftshader() {
  build swiftshader
  echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "./swiftshader.so", "api_version": "1.3.0"}}' \
    >"$scratch/swiftshader.json"
  variables+=(VK_DRIVER_FILES="$scratch/swiftshader.json")
  POSTFX_BACKEND=vulkan
}

use_validation() {
  local layer=VK_KHRONOS_VALIDATION
  variables+=(
    VK_DRIVER_FILES=/usr/share/vulkan/icd.d/lvp_icd.json VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    "${layer}_VALIDATE_SYNC=true" "${layer}_SYNCVAL_SHADER_ACCESSES_HEURISTIC=true"
    "${layer}_ENABLE_MESSAGE_LIMIT=false" POSTFX_LOG="$scratch/messages"
  )
  POSTFX_BACKEND=vulkan
  # Blender takes the layer's messages into its log, and PostFX holds back the console at times.
  flags=(--log-file "$scratch/messages")
}

# Write $BLENDER. The variables apply only inside it, as a preloaded library must.
write_launcher() {
  local command=("$system/env" "${variables[@]}" blender "${flags[@]}")
  printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${command[*]@Q}" >"$BLENDER"
  chmod +x "$BLENDER"
}

# check NAME [PYTEST ARGS]: one check, with a folder, a profile and a launcher of its own.
check() (
  scratch=$scratch/$1
  mkdir "$scratch" && cp -a "$BLENDER_USER_RESOURCES" "$scratch/profile"
  BLENDER=$scratch/blender BLENDER_USER_RESOURCES=$scratch/profile POSTFX_BACKEND=opengl
  variables=(POSTFX_TEST_PACKAGES= GALLIVM_PERF=nopt MESA_SHADER_CACHE_DIR="$scratch/cache") flags=()
  tests=("$checks/test_${1//-/_}.py")
  case $1 in
    rdna2 | rdna3 | xe | m1 | ampere) pretend_gpu "$1" && tests=("$checks/test_compilers.py") ;;
    validation | validation-viewport) use_validation ;;
    hostile | hostile-viewport) variables+=(LIBGL_ALWAYS_SOFTWARE=1) ;;
    swiftshader) use_swiftshader && tests+=("$root/tests/effects") ;;
    *) fail "No such check: $1. There are: ${all_checks[*]}" ;;
  esac
  write_launcher
  if [[ $1 == *-viewport ]]; then
    window_tests "$scratch" "${tests[@]}" "${@:2}"
  else
    DISPLAY= script tests/main.py --basetemp="$scratch/tests" "${tests[@]}" "${@:2}"
  fi
)

# check_drivers [NAME [PYTEST ARGS]]: one check, or all of them, one on each core at a time.
check_drivers() {
  if (($#)); then
    check "$@"
    return
  fi
  local name failed=() TIMEFORMAT='%0R s, with %0U + %0S s of CPU'
  require Xvfb xvfb
  for name in "${all_checks[@]}"; do
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n || true; done
    { time check "$name" && touch "$scratch/$name.passed"; } >"$scratch/$name.log" 2>&1 &
  done
  wait
  for name in "${all_checks[@]}"; do
    echo "== $name" && cat "$scratch/$name.log"
    [[ -e $scratch/$name.passed ]] || failed+=("$name")
  done
  ((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
}
