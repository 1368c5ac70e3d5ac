# Rendered by constructor. installer/assemble.py sets the variables. Lists must be in block form,
# since constructor reads brackets at the end of a line as a selector.
name: Syntrace
version: "{{ environ['SYNTRACE_VERSION'] }}"
company: Syntrace
uninstall_name: Syntrace {{ environ['SYNTRACE_VERSION'] }}
reverse_domain_identifier: org.syntrace
license_file: LICENSE.txt

installer_type: sh   # [linux]
installer_type: exe  # [win]
installer_type: all  # [osx]

channels:
  - conda-forge
channels_remap:
  # Keeps the builder's folder out of the installer. Nothing is ever fetched from `dest`.
  - src: "{{ environ['SYNTRACE_CHANNEL'] }}"
    dest: https://syntrace.invalid/bundled

specs:
{%- for spec in environ['SYNTRACE_SPECS'].split() %}
  - {{ spec }}
{%- endfor %}
  # Qt needs these, and many desktops lack them.
  - xcb-util=0.4.1              # [linux]
  - xcb-util-cursor=0.1.6       # [linux]
  - xcb-util-image=0.4.0        # [linux]
  - xcb-util-keysyms=0.4.1      # [linux]
  - xcb-util-renderutil=0.3.10  # [linux]
  - xcb-util-wm=0.4.2           # [linux]
exclude:    # [linux]
  - libxcb  # [linux]
virtual_specs:     # [unix]
  - __glibc>=2.34  # [linux]
  - __osx>=14      # [osx]

menu_packages:
  - syntrace
check_path_spaces: false
initialize_conda: false
register_envs: false
register_python: false

default_prefix: $HOME/.local/opt/syntrace           # [linux]
default_prefix: '%LOCALAPPDATA%\Programs\Syntrace'  # [win]
default_prefix_domain_user: '%LOCALAPPDATA%\Programs\Syntrace'  # [win]
default_location_pkg: Library                       # [osx]
icon_image: icon.png                                # [win]
welcome_image: ""                                   # [osx]
welcome_text: ""                                    # [osx]
readme_text: ""                                     # [osx]
conclusion_text: Syntrace is installed. Open it from the applications menu.

build_outputs:
  - hash:
      algorithm: sha256
