name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  installer:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: Linux, runner: ubuntu-22.04 }
          - { system: Windows, runner: windows-2022 }
          - { system: macOS, runner: macos-15 }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Build
        shell: bash
        env:
          # On Linux, pip must be offered the CPU build of torch. See docs/install.md.
          PIP_EXTRA_INDEX_URL: ${{ matrix.system == 'Linux' && vars.TORCH_CPU_INDEX || '' }}
        run: python installer/build_installer.py dist

      - name: Install, use, upgrade and uninstall with no network
        if: matrix.system == 'Linux'
        env:
          PIP_EXTRA_INDEX_URL: ${{ vars.TORCH_CPU_INDEX }}
        run: |
          sudo apt-get update
          packages=$(cd installer && python -c 'import system_packages as s; print(*s.needed())')
          xargs sudo apt-get install --yes libglib2.0-bin xdotool <<<"$packages"
          cp dist/Syntrace-*.sh /tmp/older.sh
          python installer/build_installer.py dist --version 999
          mv dist/Syntrace-999-*.sh /tmp/newer.sh
          rm dist/Syntrace-999-*
          sudo installer/try_offline.sh /tmp/older.sh /tmp/newer.sh --skip-example
          sudo sh -c 'cp -r /tmp/syntrace-trial.*/pictures .'

      - name: Install, use and uninstall
        if: matrix.system == 'Windows'
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $prefix = "$env:RUNNER_TEMP\My Syntrace"
          $shortcut = "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\Syntrace\Syntrace.lnk"
          $installer = (Get-Item dist\Syntrace-*.exe).FullName
          $setup = Start-Process $installer "/InstallationType=JustMe /S /D=$prefix" -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer exited with $($setup.ExitCode)" }
          if (-not (Test-Path $shortcut)) { throw "There is no shortcut" }
          & "$prefix\Scripts\syntrace.bat" --version
          & "$prefix\python.exe" -I installer\smoke.py pictures
          Start-Process "$prefix\Uninstall-Syntrace.exe" /S -Wait
          if ((Test-Path "$prefix\python.exe") -or (Test-Path $shortcut)) { throw "It is still installed" }

      - name: Install, use and uninstall
        if: matrix.system == 'macOS'
        run: |
          prefix=$HOME/Library/syntrace
          installer -pkg dist/Syntrace-*.pkg -target CurrentUserHomeDirectory -dumplog
          test -d "$HOME/Applications/Syntrace.app"
          "$prefix/bin/syntrace" --version
          "$prefix/bin/python" -I installer/smoke.py pictures
          "$prefix/uninstall.sh" --yes
          test ! -e "$prefix/bin/python"
          test ! -e "$HOME/Applications/Syntrace.app"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: Syntrace-${{ matrix.system }}
          compression-level: 0
          path: |
            dist/Syntrace-*
            pictures
