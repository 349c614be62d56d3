load_from:
  - python_module:
      module_name: yt_assets.definitions
      location_name: yt-assets
