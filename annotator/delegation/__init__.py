"""The delegation kind of task: which provision answers this keyword?"""
