@"%~dp0..\python.exe" -I "%~dp0..\share\syntrace\start.py" %*
